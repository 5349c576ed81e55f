# One wave of threads strides through three arrays: a = b + scale * c.
kernel: stream
params: {n: 4194304}
grid: resident_blocks * sms
block: 256
registers: 16
arrays:
  a: {type: f32, count: n}
  b: {type: f32, count: n}
  c: {type: f32, count: n}
program:
  - repeat: (n - gid + threads - 1) / threads
    as: i
    do:
      - at = iadd at
      - u = load b[i * threads + gid] after at
      - v = load c[i * threads + gid] after at
      - w = ffma u, v
      - store a[i * threads + gid], w
      - branch
