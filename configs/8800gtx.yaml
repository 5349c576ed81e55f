extends: families/tesla.yaml
description: GeForce 8800 GTX (G80)
evidence: Published figures; not checked on hardware
compute_capability: 1.0                 # [PG4]
clock: 1350 MHz                         # [WIKI]
sm:
  count: 16                             # [PG4]
dram:
  bandwidth: 86.4 GB/s                  # [WIKI]
  size: 768 MiB                         # the usual board
  partitions: 6                         # [TR]
