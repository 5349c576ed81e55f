# As near as a trace comes to an empty kernel. It shows what a simulated launch costs.
kernel: empty
grid: 1
block: 1
registers: 8
program:
  - x = iadd
