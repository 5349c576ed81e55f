# One thread hops a line at a time round `bytes` of memory. Once it fits a cache, a hop costs that cache's latency.
kernel: pointer_chase
params: {bytes: 1 MiB, hops: 32768}
grid: 1
block: 1
registers: 8
arrays:
  chain: {type: u64, count: bytes / 8}
program:
  - repeat: hops
    as: i
    do:
      - p = load chain[i * 16 % (bytes / 8)] after p
