# Threads read words `stride` apart, starting `offset` words in. Compare the transactions across generations.
kernel: strided_load
params: {stride: 1, offset: 0}
grid: 1024
block: 256
registers: 8
arrays:
  data: {type: f32, count: threads * stride + offset + 1}
program:
  - v = load data[gid * stride + offset]
  - sum = fadd v
