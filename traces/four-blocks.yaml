# Too few blocks for the chip: each SM could be full, and most stay empty. Try --grid 14, 15 and 56 on the 9800gt.
kernel: four_blocks
params: {steps: 500}
grid: 4
block: 192
registers: 10
program:
  - repeat: steps
    do:
      - x = ffma x
