#pragma once

#include "device/device.h"
#include "memory/coalescer.h"
#include "memory/counters.h"
#include "memory/interconnect.h"
#include "memory/scatter.h"
#include "memory/tag_array.h"

namespace warpsim {

/// One SM's data cache. It starts every kernel empty, since nothing keeps it coherent with the others.
/// A transaction given to it lies within one of its lines.
class L1Cache {
 public:
  static constexpr ReplyQueue::Sequence kNoRequest = -1;

  /// `bytes` is what the shared-memory carve-out leaves.
  L1Cache(const L1Spec& spec, std::int64_t bytes, MemoryCounters& counters);

  /// How many reads an SM can have outstanding with a cache of this size; 0 for any number.
  static int miss_slots(const L1Spec& spec, std::int64_t bytes);

  [[nodiscard]] bool exists() const { return tags_.sets() > 0; }

  /// Where a transaction's line belongs.
  struct Place {
    Address line;
    int set;
  };
  [[nodiscard]] Place locate(const Transaction& transaction) const {
    const Address line = (transaction.block + std::countr_zero(transaction.sectors) * kSectorBytes) >> line_bits_;
    return {line << line_bits_, static_cast<int>(scatter(line, sets_))};
  }
  /// The second needs what the first fetches.
  void prefetch_set(Place place) const { tags_.prefetch_summary(place.set); }
  void prefetch_line(Place place) { tags_.prefetch_line(place.set, place.line); }

  /// The way that holds the line, or TagArray::kAbsent.
  [[nodiscard]] int find(Place place) { return tags_.find(place.set, place.line); }
  /// Whether all of the sectors are present or on their way.
  [[nodiscard]] bool has(Place place, int way, SectorMask sectors) {
    return way != TagArray::kAbsent && (sectors & ~tags_.line(place.set, way).valid) == 0;
  }
  /// After `has`. Returns the request that brings some of the sectors, or kNoRequest.
  ReplyQueue::Sequence load_hit(Place place, int way, SectorMask sectors);
  /// Otherwise: asks for the missing sectors. Returns an earlier request that it needs too, or kNoRequest.
  ReplyQueue::Sequence load_miss(Place place, int way, const Transaction& transaction, Interconnect& link, Cycle now);
  /// Returns whether the store goes on to L2.
  bool store(const Transaction& transaction, Interconnect& link, Cycle now);
  /// Drops the transaction's sectors, which an atomic is about to change in L2.
  void invalidate(const Transaction& transaction);

 private:
  /// The line in `way`, or a new one if that is kAbsent.
  CacheLine& allocate(Place place, int way, Interconnect& link, Cycle now);

  const L1Spec& spec_;
  MemoryCounters& counters_;
  TagArray tags_;
  Divisor sets_;
  int line_bits_;
};

}  // namespace warpsim
