# Evaluates postfix expressions over randomly placed operands, on a stack of `depth` doubles per thread.
# `place` puts the stack in 0: shared memory, 1: local memory, 2: global memory with neighbouring threads side by
# side, 3: global memory with each thread's stack in one piece, which does not coalesce.
kernel: stack
params: {place: 0, depth: 8, expressions: 1536 * sms, operands: 4194304}
grid: sms
block: min(48 KiB / (8 * depth) / 32 * 32, 1024)   # as many threads as 48 KiB of stacks allow
registers: 20
arrays:
  pool: {type: f64, count: operands}
  results: {type: f64, count: expressions}
  in_shared: {type: f64, count: (place == 0) * depth * block_size, space: shared}
  in_local: {type: f64, count: (place == 1) * depth, space: local}
  in_global: {type: f64, count: (place >= 2) * depth * threads}
program:
  - repeat: expressions / threads
    as: e
    do:
      # Fifteen tokens. A set bit of 0x0d2f pushes an operand, a clear one combines the top two values, and a digit
      # of the other constant is the level that the token writes.
      - repeat: 15
        as: token
        do:
          - let:
              level: 0x012321212323210 >> 4 * token & 15
              spill: select(place == 2, level * threads + gid, gid * depth + level)
          - kind = iadd kind
          - branch kind
          - if: 0x0d2f >> token & 1
            then:
              - at = imul kind
              - v = load pool[hash(e, gid, token) % operands] after at
            else:
              - repeat: 2
                as: i
                do:
                  - if: place == 0
                    then:
                      - top[i] = load in_shared[(level + i) * block_size + tid] after kind
                  - if: place == 1
                    then:
                      - top[i] = load in_local[level + i] after kind
                  - if: place >= 2
                    then:
                      - top[i] = load in_global[spill + i * select(place == 2, threads, 1)] after kind
              - v = dadd top[0], top[1]
          - if: place == 0
            then:
              - store in_shared[level * block_size + tid], v
          - if: place == 1
            then:
              - store in_local[level], v
          - if: place >= 2
            then:
              - store in_global[spill], v
          - branch
      - store results[e * threads + gid], v
