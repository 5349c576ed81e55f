# Plenty of independent loads. Run it with few places for them: --set l1.misses_in_flight=32
kernel: many_loads_in_flight
grid: sms
block: 512
registers: 32
arrays:
  data: {type: f32, count: threads * 64}
program:
  - repeat: 64
    as: i
    do:
      - v[i] = load data[i * threads + gid]
