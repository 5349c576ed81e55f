# The first pass of the seven kernels in NVIDIA's slides on parallel reduction. `version` is 1: interleaved and
# divergent, 2: interleaved with bank conflicts, 3: sequential addressing, 4: first add during the load, 5: last warp
# unrolled, 6: fully unrolled, 7: many elements per thread. The instructions are estimated from the source code.
kernel: reduction
params:
  version: 3
  n: 4194304
  loads: 1 + (version >= 4)
grid: select(version == 7, 64, n / (loads * 128))
block: 128
registers: 8
arrays:
  data: {type: i32, count: n}
  sums: {type: i32, count: grid_size}
  part: {type: i32, count: 128, space: shared}
program:
  - repeat: 4   # the thread's index and address
    do:
      - at = iadd at
  - repeat: n / (loads * threads)
    as: pass
    do:
      - repeat: loads
        as: i
        do:
          - at = iadd at
          - v[i] = load data[((pass * grid_size + bid) * loads + i) * 128 + tid] after at
      - if: loads == 2
        then:
          - v[0] = iadd v[0], v[1]
      - if: version == 7
        then:
          - v[0] = iadd v[0]
          - more = iadd at
          - branch more
  - store part[tid], v[0]
  - barrier

  - repeat: select(version <= 4, 7, 1)   # from version 5 on, only the step of 64 needs the whole block
    as: step
    do:
      - let:
          stride: select(version <= 2, 1 << step, 64 >> step)
          mine: select(version == 2, 2 * stride * tid, tid)
          works: select(version == 1, tid % (2 * stride) == 0, select(version == 2, mine < 128, tid < stride))
      - if: version == 1   # a remainder, as compilers form it: a reciprocal, four products and the corrections
        then:
          - p = convert p
          - p = sfu p
          - p = convert p
          - repeat: 4
            do:
              - p = imul p
          - repeat: 7
            do:
              - p = iadd p
      - repeat: 4 * (version == 2)   # a 32-bit product
        do:
          - p = iadd p
      - p = iadd p
      - branch p
      - if: works
        then:
          - at = iadd at
          - a = load part[mine]
          - b = load part[mine + stride] after at
          - c = iadd a, b
          - store part[mine], c
      - barrier
      - if: version <= 5
        then:
          - p = shift p
          - p = iadd p
          - branch p

  - if: version >= 5
    then:
      - p = iadd p
      - branch p
      - if: tid < 32
        then:
          - repeat: 6
            as: step
            do:
              - b = load part[tid + (32 >> step)]
              - c = iadd c, b
              - store part[tid], c
  - p = iadd p
  - branch p
  - if: tid == 0
    then:
      - c = load part[0]
      - store sums[bid], c
