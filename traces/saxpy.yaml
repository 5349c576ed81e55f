# y = a * x + y, one element per thread.
kernel: saxpy
params: {n: 1048576}
grid: (n + block_size - 1) / block_size
block: 256
registers: 10
arrays:
  x: {type: f32, count: n}
  y: {type: f32, count: n}
program:
  - if: gid < n
    then:
      - a = load x[gid]
      - b = load y[gid]
      - c = ffma a, b
      - store y[gid], c
