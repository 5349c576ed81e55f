# Measured on an H100 80GB HBM3. [CARD] is what the card reports of itself. Any other name beside a figure is the
# microbenchmark that measures it: its rows are in validation/measured/h100/micro.txt, or in probes.csv there.
extends: families/ampere.yaml
description: H100 SXM5 80 GB (GH100)
evidence: Measured on hardware
compute_capability: 9.0
clock: 1980 MHz                         # [CARD]
sm:
  count: 132                            # [CARD]
  max_warps: 64                         # [CARD]
  max_blocks: 32                        # [CARD]
  scheduler: greedy_then_round_robin    # pipe: a stream starves the others, yet imad.w32's warps end together
  active_warps: 8                       # load_add64.w48 and .w64: their achieved occupancy
  barrier_latency: 15                   # control
  barrier_interval: 2                   # control
  special_latency: 24                   # control
  pipes:                                # pipe
    fp32: {lanes: 128, latency: 4}
    multiply: {lanes: 64, latency: 4, runs_on: multiply}
    sfu: {lanes: 16, latency: 17, queue: 1}
    convert: {lanes: 16, latency: 17, queue: 1}
    fp64: {lanes: 64, latency: 8}
    fp16: {lanes: 128, latency: 4}
    tensor: {lanes: 21.3, latency: 24}
    branch: {lanes: 64, latency: 12}    # control
  load_store:
    lanes: 32                           # l1, shared
    queue: 15                           # shared32.*: the split of its stalls between queue and scoreboard
    transaction_cycles: 0               # l1: the tag banks set the rate
    pass_latency: 2                     # l1, shared
    shuffle_latency: 24                 # pipe
    shuffle_cycles: 1                   # pipe
    source_latency: 10                  # [H25]
    fence_latency: 390                  # control
  instruction_cache:                    # code, profiled_code
    {size: 32 KiB, line: 128, miss_latency: 55, prefetch: 2, preloaded: 64 KiB, cold_latency: 260}
  constant_cache:                       # constant, profiled_stamps
    {size: 2 KiB, line: 64, latency: 28, interval: 2, miss_latency: 70, preloaded: 64 KiB, cold_latency: 710}
shared:
  size: 228 KiB                         # [CARD]
  carveouts: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]  # [OCC]
  latency: 23                           # shared
  atomic_cycles: 1                      # shared
l1:
  size: 248 KiB                         # l1_capacity, in_flight: 8 of the 256 KiB hold no data
  latency: 32                           # chase
  tag_banks: 4                          # l1
interconnect:                           # link
  request_cycles: 1
  read_bandwidth: 120 B/cycle
  write_bandwidth: 32 B/cycle
l2:
  size: 50 MiB                          # [CARD]
  slices: 40                            # atomic: each pair of the 80 physical slices has one atomic unit
  slice_bandwidth: 105 B/cycle          # l2
  slice_write_bandwidth: 51.4 B/cycle   # l2
  read_cycles: 0.57                     # l2
  write_cycles: 1.2                     # l2
  latency: 278                          # latency
  latency_spread: 26                    # latency
  halves: 2                             # halves
  far_latency: 185                      # latency
  link_bandwidth: 1120 B/cycle          # a sector per physical slice and L2 cycle; estimate
  dirty_share: 0.44                     # write_lines
  partial_share: 0.125                  # write_half_sectors
  atomic_repeat_cycles: 1.45            # atomic
  atomic_cycles: 1.25                   # atomic
  float_atomic_cycles: 3.5              # atomic
dram:
  latency: 688                          # latency
  bandwidth: 3352 GB/s                  # 5120 bits at 2619 MHz [CARD]
  efficiency: 0.96                      # dram
  size: 80 GiB                          # [CARD]
  partitions: 160                       # five HBM3 stacks of 32 pseudo-channels
  stripe: 512                           # atomic: 4 KiB spread over eight atomic units
  banks: 16                             # loaded: fitted to its scattered reads
  row: 256                              # dram_stride: a stride of 256 bytes is as slow as random addresses
  activate_interval: 9.76               # dram
  write_recovery: 2                     # dram
  turnaround: 400                       # dram: a copy is 9% slower than reads or writes alone
  write_batch: 160                      # loaded: fitted to its copies
  reorder_delay: 48                     # loaded: fitted to its streaming reads
  refresh_interval: 3810                # refresh
  refresh_time: 430                     # refresh: one load in nine is late, by 24 cycles on average over all
launch:
  overhead: 4200                        # nothing
  block_interval: 1.19                  # block_rate
  warp_interval: 2.3                    # refill
  refill_latency: 300                   # between refill (385 with the kernel's own start) and block_rate (260)
