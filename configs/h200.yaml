# The H100's SMs with another memory system and launch cost. Sources are named as in h100.yaml.
extends: h100
description: H200 SXM 141 GB (GH100)
evidence: Measured on hardware
l2:
  size: 60 MiB                          # [CARD]
  slices: 48                            # in proportion to the size
  link_bandwidth: 1344 B/cycle          # likewise
dram:
  bandwidth: 4814 GB/s                  # 6016 bits at 3201 MHz [CARD]
  size: 140 GiB                         # [CARD]
  partitions: 188                       # 6016 bits in 32-bit pseudo-channels
  activate_interval: 7.99               # the same number of memory clocks
launch:
  overhead: 2850                        # launch.1x32
