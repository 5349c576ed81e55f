# One warp per SM, in which each multiply-add needs the one before.
kernel: one_chain
grid: sms
block: 32
registers: 16
program:
  - repeat: 4000
    do:
      - x = ffma x
