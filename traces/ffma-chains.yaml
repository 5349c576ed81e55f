# Each thread makes `steps` multiply-adds, dealt over `chains` independent chains. More chains need fewer threads.
kernel: ffma_chains
params: {chains: 1, steps: 1200}
grid: sms   # one block each, so --block sets the threads per SM
block: 192
registers: 8 + chains
program:
  - repeat: steps / chains
    do:
      - repeat: chains
        as: c
        do:
          - x[c] = ffma x[c]
