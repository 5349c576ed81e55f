# Every thread on the chip adds to one counter.
kernel: one_counter
grid: sms
block: 256
registers: 16
arrays:
  counter: {type: u32, count: 1}
program:
  - repeat: 32
    do:
      - atomic counter[0]
