# Every SM reads, again and again, a buffer that stays in L2 and is not cached in L1.
kernel: reread
params: {count: 8192}
grid: 4 * sms
block: 256
registers: 32
arrays:
  data: {type: f32x4, count: count, cache: l2}
program:
  - repeat: 12
    as: pass
    do:
      - repeat: 4
        as: i
        do:
          - v[i] = load data[(gid + 1024 * (4 * pass + i)) % count]
      - sum = fadd sum, v[0], v[1], v[2], v[3]
