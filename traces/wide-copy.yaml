# A copy in which each thread has `loads` 16-byte loads in flight. Limit occupancy with --resident-threads.
kernel: wide_copy
params: {loads: 14, bytes: 16 MiB}
grid: bytes / 16 / loads / block_size
block: 64
registers: 7 + 4 * loads
arrays:
  from: {type: f32x4, count: threads * loads}
  to: {type: f32x4, count: threads * loads}
program:
  - let: {first: bid * block_size * loads + tid}
  - at = imul
  - at = iadd at
  - repeat: loads
    as: i
    do:
      - v[i] = load from[first + i * block_size] after at
  - repeat: loads
    as: i
    do:
      - store to[first + i * block_size], v[i]
