# A streaming read at full occupancy, with 64 bytes in flight per thread.
kernel: stream
grid: 16 * sms
block: 256
registers: 32
arrays:
  data: {type: f32x4, count: threads * 8}
program:
  - repeat: 2
    as: pass
    do:
      - repeat: 4
        as: i
        do:
          - v[i] = load data[(4 * pass + i) * threads + gid]
      - sum = fadd sum, v[0], v[1], v[2], v[3]
