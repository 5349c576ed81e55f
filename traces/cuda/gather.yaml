# Dependent loads at random addresses: how many threads does it take to hide them?
cuda: gather.sass
kernel: gather
params: {n: 16777216, steps: 8}
grid: sms * resident_blocks
block: 128
arrays:
  next: {type: u32, count: n, fill: random}
  out: {type: u32, count: threads}
args: [next, out, steps]
