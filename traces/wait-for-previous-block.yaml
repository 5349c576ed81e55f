# Each block waits for the one before it. That ends only because blocks happen to start in order, which nothing
# promises: try --set launch.order=shuffled.
kernel: wait_for_previous_block
grid: 64
block: 32
registers: 8
arrays:
  done: {type: u32, count: grid_size}
program:
  - if: bid > 0
    then:
      - wait done[bid - 1]
  - signal done[bid]
