# A light kernel, so that only the block size decides how full an SM gets. Try --block 128, 192, 256 and 1024.
kernel: block_size
params: {steps: 100}
grid: resident_blocks * sms
block: 256
registers: 16
program:
  - repeat: steps
    do:
      - x = ffma x
