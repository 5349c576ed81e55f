# A great many tiny blocks, which end faster than they can be started.
kernel: tiny_blocks
grid: 1000 * sms
block: 32
registers: 16
program:
  - x = iadd x
