cuda: saxpy.sass
kernel: saxpy
params: {n: 40, seven: 7}
grid: 1
block: [20, 2]
shared: 0
cooperative: false
arrays:
  x: {type: f32, count: n + 1, fill: iota}
  y: {type: f16, count: 2 * n, fill: random}
  z: {type: u8, count: 4 * n, fill: seven}
args: [n, 2.0, x + 1, y]
---
cuda: saxpy.sass
grid: 1
block: 32
args: [{i32: 8}, [{u8: 1}, {f16: 0.5}], z, y]
