# Every figure is a premise of the back-of-envelope argument, except the limits, which are those of
# compute capability 2.1 [XLS5]. What is not set here has no limit and no cost.
description: One idealised SM, for the back-of-envelope argument about latency hiding
evidence: Not a real card; checked against closed forms
compute_capability: 2.1
clock: 1 GHz
coalescing: cached_lines
sm:
  count: 1
  max_threads: 1536
  max_blocks: 8
  max_threads_per_block: 1024
  registers: 32768
  max_registers_per_thread: 63
  register_allocation: per_warp
  register_unit: 64
  warp_granularity: 2
  schedulers: 2
  scheduler: loose_round_robin
  issue_interval: 1
  shared_pipes: true
  special_latency: 22
  pipes:
    fp32: {lanes: 48, latency: 22}
    integer: &on_fp32 {lanes: 48, latency: 22, runs_on: fp32}
    multiply: *on_fp32
    shift: *on_fp32
    convert: *on_fp32
    sfu: *on_fp32
    fp64: *on_fp32
    fp16: *on_fp32
    tensor: *on_fp32
    uniform: *on_fp32
    branch: {lanes: 64, latency: 1}
  load_store: {lanes: 16, queue: 8, shuffle_latency: 22}
  constant_cache: {latency: 22}
shared: {size: 48 KiB, unit: 128, banks: 32, rule: multicast, pass_cycles: 2, latency: 22}
l1: {size: none, sector: 128, latency: 40}  # the latencies count only once a size is set
l2: {size: none, latency: 200}
dram: {latency: 600, bandwidth: unlimited}
