# Sources in brackets are listed in docs/devices.md. [CARD] is what the card reports of itself, and a name such as
# chase.* is a case in validation/ that measures the figure.
extends: families/ampere.yaml
description: H100 SXM5 80 GB (GH100)
evidence: Measured on hardware
compute_capability: 9.0
clock: 1980 MHz                         # [CARD]
sm:
  count: 132                            # [CARD]
  max_warps: 64                         # [CARD]
  max_blocks: 32                        # [CARD]
  pipes:                                # estimates
    fp32: {lanes: 128, latency: 4}
    multiply: {lanes: 64, latency: 4}
    sfu: {latency: 18}
    convert: {latency: 18}
    fp64: {lanes: 64, latency: 8}
    fp16: {lanes: 128, latency: 6}
    tensor: {lanes: 20, latency: 25}
  load_store: {lanes: 32, queue: 8}     # estimate
shared:
  size: 228 KiB                         # [CARD]
  carveouts: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]  # [OCC]
l1:
  size: 256 KiB                         # estimate
  latency: 32                           # chase.*
l2:
  size: 50 MiB                          # [CARD]
  slices: 80                            # estimate
  slice_bandwidth: 48 B/cycle           # [L24]
  latency: 272                          # chase.*
  halves: 2                             # reread.*
  far_latency: 200                      # [HPM]
  link_bandwidth: 1280 B/cycle          # estimate
dram:
  latency: 682                          # chase.*
  bandwidth: 3352 GB/s                  # 5120 bits at 2619 MHz [CARD]
  size: 80 GiB
  partitions: 80                        # five HBM3 stacks of 16 channels
  banks: 64                             # estimate
  row: 1 KiB                            # estimate
  activate_interval: 2 ns               # estimate
launch:
  overhead: 4000                        # launch.*
