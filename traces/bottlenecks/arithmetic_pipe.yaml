# Nothing but sines and square roots, for which an SM has few lanes.
kernel: special_functions
grid: sms
block: 1024
registers: 16
program:
  - repeat: 128
    do:
      - a = sfu a
      - b = sfu b
