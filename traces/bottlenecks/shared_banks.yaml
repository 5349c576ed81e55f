# The lanes read down a column of a 32 x 32 tile, so all of them meet in one bank.
kernel: column_read
grid: sms
block: 512
registers: 16
arrays:
  tile: {type: f32, count: 1024, space: shared}
program:
  - repeat: 64
    as: i
    do:
      - v = load tile[lane * 32 + i % 32]
      - sum = fadd sum, v
