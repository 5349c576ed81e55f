#include "memory/l1_cache.h"

#include "memory/access.h"

namespace warpsim {

L1Cache::L1Cache(const L1Spec& spec, std::int64_t bytes, MemoryCounters& counters)
    : spec_(spec),
      counters_(counters),
      tags_(static_cast<int>(std::max<std::int64_t>(0, bytes) / spec.line / spec.ways), spec.ways),
      line_bits_(std::countr_zero(static_cast<unsigned>(spec.line))) {}

int L1Cache::miss_slots(const L1Spec& spec, std::int64_t bytes) {
  if (bytes < spec.line) return spec.misses_in_flight;
  const int lines = std::max(1, static_cast<int>(static_cast<double>(bytes) / spec.line * spec.miss_share));
  return spec.misses_in_flight > 0 ? std::min(spec.misses_in_flight, lines) : lines;
}

Address L1Cache::line_of(const Transaction& transaction) const {
  return (transaction.block + std::countr_zero(transaction.sectors) * kSectorBytes) >> line_bits_ << line_bits_;
}

CacheLine& L1Cache::allocate(Address line, Interconnect& link, Cycle now) {
  return tags_.find_or_replace(set_of(line), line, [&](const CacheLine& victim) {
    if (spec_.write_policy == WritePolicy::through || victim.dirty == 0) return;
    link.send(RequestKind::write, {victim.address - victim.address % kBlockBytes, words_of(victim.dirty), victim.dirty},
              now);
  });
}

bool L1Cache::load_hit(const Transaction& transaction, ReplyQueue::Sequence& awaited) {
  const Address address = line_of(transaction);
  const int set = set_of(address);
  const int way = tags_.find(set, address);
  if (way == TagArray::kAbsent || (transaction.sectors & ~tags_.line(set, way).valid) != 0) return false;
  const CacheLine& line = tags_.touch(set, way);
  counters_.l1_sectors += count_sectors(transaction.sectors);
  counters_.l1_hit_sectors += count_sectors(transaction.sectors);
  awaited = (line.pending & transaction.sectors) != 0 ? line.fill : kNoRequest;
  return true;
}

ReplyQueue::Sequence L1Cache::load_miss(const Transaction& transaction, Interconnect& link, Cycle now) {
  CacheLine& line = allocate(line_of(transaction), link, now);
  counters_.l1_sectors += count_sectors(transaction.sectors);
  counters_.l1_hit_sectors += count_sectors(transaction.sectors & line.valid);
  const ReplyQueue::Sequence earlier = (line.pending & transaction.sectors) != 0 ? line.fill : kNoRequest;
  if (line.pending != 0 && line.fill < link.reads().answered() && link.reads().reply_time(line.fill) <= now) {
    line.pending = 0;
  }
  const SectorMask missing = widen(transaction.sectors, spec_.sector) & ~line.valid;
  link.send(RequestKind::read, {transaction.block, 0, missing}, now);
  line.valid |= missing;
  line.pending |= missing;
  line.fill = link.reads().sent() - 1;
  return earlier;
}

bool L1Cache::store(const Transaction& transaction, Interconnect& link, Cycle now) {
  const bool writes_back = spec_.write_policy == WritePolicy::evict;
  if (writes_back && transaction.block < kLocalMemoryBase) {
    invalidate({.block = transaction.block, .sectors = widen(transaction.sectors, spec_.line)});
    return true;
  }
  CacheLine& line = allocate(line_of(transaction), link, now);
  counters_.l1_sectors += count_sectors(transaction.sectors);
  counters_.l1_hit_sectors += count_sectors(transaction.sectors & (line.valid | touched_sectors(line.written)));
  line.written |= transaction.words;
  // A thread reads back only what it wrote to its own local memory, so part of a sector is as good as all of it.
  line.valid |= transaction.block >= kLocalMemoryBase ? transaction.sectors : whole_sectors(line.written);
  if (writes_back) line.dirty |= transaction.sectors;
  return !writes_back;
}

void L1Cache::invalidate(const Transaction& transaction) {
  const Address address = line_of(transaction);
  const int set = set_of(address);
  const int way = tags_.find(set, address);
  if (way == TagArray::kAbsent) return;
  CacheLine& line = tags_.line(set, way);
  line.valid &= ~transaction.sectors;
  line.written &= ~words_of(transaction.sectors);
}

}  // namespace warpsim
