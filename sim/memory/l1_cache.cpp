#include "memory/l1_cache.h"

#include "memory/access.h"

namespace warpsim {
namespace {

ReplyQueue::Sequence awaited_by(const CacheLine& line, SectorMask sectors) {
  static_assert(L1Cache::kNoRequest == -1);
  return line.fill | -ReplyQueue::Sequence{(line.pending & sectors) == 0};
}

}  // namespace

L1Cache::L1Cache(const L1Spec& spec, std::int64_t bytes, MemoryCounters& counters)
    : spec_(spec),
      counters_(counters),
      tags_(static_cast<int>(std::max<std::int64_t>(0, bytes) / spec.line / spec.ways), spec.ways),
      sets_(std::max(1, tags_.sets())),
      line_bits_(std::countr_zero(static_cast<unsigned>(spec.line))) {}

int L1Cache::miss_slots(const L1Spec& spec, std::int64_t bytes) {
  if (bytes < spec.line) return spec.misses_in_flight;
  const int lines = std::max(1, static_cast<int>(static_cast<double>(bytes) / spec.line * spec.miss_share));
  return spec.misses_in_flight > 0 ? std::min(spec.misses_in_flight, lines) : lines;
}

CacheLine& L1Cache::allocate(Place place, int way, Interconnect& link, Cycle now) {
  if (way != TagArray::kAbsent) return tags_.touch(place.set, way);
  return tags_.replace(place.set, place.line, [&](const CacheLine& victim) {
    if (spec_.write_policy == WritePolicy::through || victim.dirty == 0) return;
    link.send(RequestKind::write, {victim.address - victim.address % kBlockBytes, words_of(victim.dirty), victim.dirty},
              now);
  });
}

ReplyQueue::Sequence L1Cache::load_hit(Place place, int way, SectorMask sectors) {
  const CacheLine& line = tags_.touch(place.set, way);
  counters_.l1_sectors += count_sectors(sectors);
  counters_.l1_hit_sectors += count_sectors(sectors);
  return awaited_by(line, sectors);
}

ReplyQueue::Sequence L1Cache::load_miss(Place place, int way, const Transaction& transaction, Interconnect& link,
                                        Cycle now) {
  CacheLine& line = allocate(place, way, link, now);
  counters_.l1_sectors += count_sectors(transaction.sectors);
  counters_.l1_hit_sectors += count_sectors(transaction.sectors & line.valid);
  const ReplyQueue::Sequence earlier = awaited_by(line, transaction.sectors);
  if (line.pending != 0 && link.reads().is_back(line.fill, now)) {
    line.pending = 0;
  }
  const SectorMask missing = widen(transaction.sectors, spec_.sector) & ~line.valid;
  line.valid |= missing;
  line.pending |= missing;
  link.send(RequestKind::read, {transaction.block, 0, missing}, now);
  line.fill = link.reads().sent() - 1;
  return earlier;
}

bool L1Cache::store(const Transaction& transaction, Interconnect& link, Cycle now) {
  const bool writes_back = spec_.write_policy == WritePolicy::evict;
  if (writes_back && transaction.block < kLocalMemoryBase) {
    invalidate({.block = transaction.block, .sectors = widen(transaction.sectors, spec_.line)});
    return true;
  }
  const Place place = locate(transaction);
  CacheLine& line = allocate(place, find(place), link, now);
  counters_.l1_sectors += count_sectors(transaction.sectors);
  counters_.l1_hit_sectors += count_sectors(transaction.sectors & (line.valid | touched_sectors(line.written)));
  line.written |= transaction.words;
  // A thread reads back only what it wrote to its own local memory, so part of a sector is as good as all of it.
  line.valid |= transaction.block >= kLocalMemoryBase ? transaction.sectors : whole_sectors(line.written);
  if (writes_back) line.dirty |= transaction.sectors;
  return !writes_back;
}

void L1Cache::invalidate(const Transaction& transaction) {
  const Place place = locate(transaction);
  const int way = find(place);
  if (way == TagArray::kAbsent) return;
  CacheLine& line = tags_.line(place.set, way);
  line.valid &= ~transaction.sectors;
  line.written &= ~words_of(transaction.sectors);
}

}  // namespace warpsim
