# The six kernels of NVIDIA's matrix transpose paper, on an n x n matrix in 32 x 32 tiles. `version` is
# 0: copy, 1: copy through shared memory, 2: naive transpose, 3: transpose through shared memory, 4: the same with a
# padded tile, 5: the same with tiles taken in diagonal order, which spreads the writes over the memory partitions.
kernel: transpose
params:
  version: 3
  n: 2048
  staged: version != 0 && version != 2
  pitch: 32 + (version >= 4)
grid: [n / 32, n / 32]
block: [32, 8]
registers: 12
shared: 32   # on compute capability 1.x, kernel arguments are kept in shared memory
arrays:
  from: {type: f32, count: n * n}
  to: {type: f32, count: n * n}
  tile: {type: f32, count: staged * 32 * pitch, space: shared}
program:
  - let:
      tile_x: select(version == 5, (bid.x + bid.y) % (n / 32), bid.x)
      tile_y: select(version == 5, bid.x, bid.y)
      source: (tile_y * 32 + tid.y) * n + tile_x * 32 + tid.x
  - if: version == 5
    then:
      - repeat: 28   # the remainder: these cards have no divider
        do:
          - at = iadd at
  - repeat: 8        # row, column and two addresses
    do:
      - at = iadd at
  # The loop's bounds are known, so it is unrolled; but the arrays may overlap, so each load follows the last store.
  - repeat: 4
    as: i
    do:
      - at = iadd at
      - v = load from[source + 8 * i * n] after at
      - if: staged
        then:
          - store tile[(tid.y + 8 * i) * pitch + tid.x], v
        else:
          - at = iadd at
          - store to[select(version == 0, source + 8 * i * n, (tile_x * 32 + tid.x) * n + tile_y * 32 + tid.y + 8 * i)], v
  - if: staged
    then:
      - barrier
      - repeat: 4
        as: i
        do:
          - at = iadd at
          - if: version == 1
            then:
              - v = load tile[(tid.y + 8 * i) * pitch + tid.x]
              - store to[source + 8 * i * n], v after at
            else:
              - v = load tile[tid.x * pitch + tid.y + 8 * i]
              - store to[(tile_x * 32 + tid.y + 8 * i) * n + tile_y * 32 + tid.x], v after at
