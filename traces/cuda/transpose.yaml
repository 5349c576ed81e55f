# One transpose twice: with a tile whose columns each lie in one bank, then with a word of padding in each row.
# Run it with --cold-caches, so that the second does not find its input in L2.
cuda: transpose.sass
kernel: transpose<0>
params: {n: 1024}
grid: [n / 32, n / 32]
block: [32, 8]
arrays:
  in: {type: f32, count: n * n, fill: iota}
  out: {type: f32, count: n * n}
args: [in, out, n]
---
cuda: transpose.sass
kernel: transpose<1>
params: {n: 1024}
grid: [n / 32, n / 32]
block: [32, 8]
args: [in, out, n]
