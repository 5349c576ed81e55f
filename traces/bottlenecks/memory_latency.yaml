# Four warps per SM, each with one load in flight.
kernel: few_loads_in_flight
grid: sms
block: 128
registers: 16
arrays:
  data: {type: f32, count: threads * 64}
program:
  - repeat: 64
    as: i
    do:
      - p = load data[i * threads + gid] after p
