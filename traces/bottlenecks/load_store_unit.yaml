# Every load hits in L1, but each lane reads a line of its own.
kernel: scattered_hits
grid: sms
block: 512
registers: 16
arrays:
  table: {type: f32, count: 1024}
program:
  - repeat: 100
    do:
      - v = load table[lane * 32]
      - sum = fadd sum, v
