format: 1
x-words: &words {type: u32, count: 64}
kernel: statements
params: {n: 2, m: n * 2}
grid: [2, 1, 1]
block: [20, 2]
registers: 8
shared: 1 KiB
arrays:
  far: {<<: *words, cache: l2}
  tile: {<<: *words, space: shared}
  stack: {<<: *words, space: local}
  table: {type: f32x4, count: 4, space: constant}
program:
  - let: {slot: (tid + warp) % 64}
  - repeat: lane % n + 1
    as: i
    do:
      - v[i] = load tile[slot]
      - if: tid.y and not bid
        then:
          - w = atomic far[slot], v[i]
        else:
          - store stack[i], v[i]
  - c = load table[m - 1]
  - barrier
  - signal far[bid]
  - wait far[0]
  - d = mma c, w
  - e = shuffle d
  - branch e
---
grid: sms * resident_blocks
block: 32
program:
  - p = load far[smid] after p
  - repeat: forever
    do:
      - p = dfma p, 2
