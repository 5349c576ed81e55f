# y = a x + y, as nvcc compiles it for sm_90. The saved disassembly needs no CUDA Toolkit; name saxpy.cu to compile it.
cuda: saxpy.sass
kernel: saxpy
params: {n: 1048576}
grid: (n + block_size - 1) / block_size
block: 256
arrays:
  x: {type: f32, count: n, fill: iota}
  y: {type: f32, count: n, fill: random}
args: [n, 2.0, x, y]
