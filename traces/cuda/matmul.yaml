# A tiled matrix product, compiled from source, so this one needs nvcc. Try: sweep --vary param.tile=8,16,32
cuda: matmul.cu
kernel: matmul
params: {n: 256, tile: 16}
defines: {TILE: tile}
grid: [n / tile, n / tile]
block: [tile, tile]
arrays:
  a: {type: f32, count: n * n, fill: random}
  b: {type: f32, count: n * n, fill: random}
  c: {type: f32, count: n * n}
args: [a, b, c, n]
