# The two halves of a warp each read 16 consecutive words, `gap` words apart, from global and from shared memory.
# On compute capability 1.x the halves never meet. Later, a gap of 32 puts both in the same banks.
kernel: half_warps
params: {gap: 32}
grid: 1
block: 32
registers: 8
arrays:
  data: {type: f32, count: gap + 16}
  tile: {type: f32, count: gap + 16, space: shared}
program:
  - let: {word: lane / 16 * gap + lane % 16}
  - a = load data[word]
  - b = load tile[word]
