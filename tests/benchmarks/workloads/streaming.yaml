# c[i] = a[i] + b[i], with the index arithmetic that nvcc generates for it.
kernel: streaming
params: {blocks: 1320, steps: 1}
grid: blocks
block: 256
registers: 12
arrays:
  a: {type: f32, count: threads * steps}
  b: {type: f32, count: threads * steps}
  c: {type: f32, count: threads * steps}
program:
  - stack = iadd
  - block = iadd
  - thread = iadd
  - repeat: steps
    as: i
    do:
      - index = imul block, thread
      - inside = iadd index
      - branch inside
      - size = iadd
      - pa = imul index, size
      - pb = imul index, size
      - x = load a[i * threads + gid] after pa
      - y = load b[i * threads + gid] after pb
      - pc = imul index, size
      - sum = fadd x, y
      - store c[i * threads + gid], sum
