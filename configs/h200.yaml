# The H100's SMs with another memory system.
extends: h100
description: H200 SXM 141 GB (GH100)
evidence: Measured on hardware
l2:
  size: 60 MiB                          # [CARD]
  slices: 96                            # in proportion
dram:
  bandwidth: 4814 GB/s                  # 6016 bits at 3201 MHz [CARD]
  size: 140 GiB
  partitions: 94                        # 6016 bits in 64-bit channels
launch:
  overhead: 2750                        # launch.*
