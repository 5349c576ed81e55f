# One warp on each of an H100's SMs, whose threads each follow a chain of random loads through 256 MiB.
kernel: pointer_chase
params: {blocks: 132, steps: 44}
grid: blocks
block: 32
registers: 12
arrays:
  table: {type: u32, count: 1 << 26}
program:
  - next = iadd
  - repeat: steps
    as: i
    do:
      - address = imul next
      - next = load table[hash(gid, i) % (1 << 26)] after address
      - branch
