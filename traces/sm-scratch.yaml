# Each resident warp keeps scratch memory of its own, found by its SM's id and its slot there. SM ids can have gaps,
# so there must be a section per id: with --param sections=14 this faults on the c2070, which has 14 SMs.
kernel: sm_scratch
params: {sections: nsmid, slots: 64}
grid: 4 * resident_blocks * sms
block: 192
registers: 16
arrays:
  scratch: {type: f32, count: sections * slots * 32}
program:
  - let: {mine: (smid * slots + warpid) * 32 + lane}
  - store scratch[mine]
  - v = load scratch[mine]
  - sum = fadd v
