# Four chains of multiply-adds, with 64 warps on each of an H100's SMs.
kernel: arithmetic
params: {blocks: 1056, steps: 15}
grid: blocks
block: 256
registers: 16
program:
  - repeat: steps
    do:
      - repeat: 4
        do:
          - a = ffma a
          - b = ffma b
          - c = ffma c
          - d = ffma d
      - count = iadd count
      - more = iadd count
      - branch more
