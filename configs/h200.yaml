# The H100's SMs with another memory system and launch cost. Sources are named as in h100.yaml, with their rows in
# validation/measured/h200.
extends: h100
description: H200 SXM 141 GB (GH100)
evidence: Measured on hardware
l2:
  size: 60 MiB                          # [CARD]
  slices: 48                            # atomic
  slice_bandwidth: 103 B/cycle          # l2
  slice_write_bandwidth: 50 B/cycle     # l2
  read_cycles: 0.59                     # l2
  write_cycles: 1.24                    # l2
  latency: 274                          # latency
  far_latency: 175                      # latency
  link_bandwidth: 1344 B/cycle          # in proportion to the slices
dram:
  latency: 658                          # latency
  bandwidth: 4814 GB/s                  # 6016 bits at 3201 MHz [CARD]
  efficiency: 0.95                      # dram
  size: 140 GiB                         # [CARD]
  partitions: 188                       # 6016 bits in 32-bit pseudo-channels
  activate_interval: 9.29               # dram
  turnaround: 340                       # dram
  refresh_time: 500                     # refresh
launch:
  overhead: 3050                        # nothing
