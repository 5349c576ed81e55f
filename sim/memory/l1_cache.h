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

  void prefetch() const { tags_.prefetch_summaries(); }
  void prefetch_line(const Transaction& transaction) {
    tags_.prefetch_line(set_of(line_of(transaction)), line_of(transaction));
  }

  /// Looks `transaction` up. If all of it is present or on its way, counts the hit and sets `awaited` to the request
  /// that brings the rest, if any. Otherwise changes nothing.
  bool load_hit(const Transaction& transaction, ReplyQueue::Sequence& awaited);
  /// After `load_hit` has failed: asks for the missing sectors. Returns an earlier request that it needs too, if any.
  ReplyQueue::Sequence load_miss(const Transaction& transaction, Interconnect& link, Cycle now);
  /// Returns whether the store goes on to L2.
  bool store(const Transaction& transaction, Interconnect& link, Cycle now);
  /// Drops the transaction's sectors, which an atomic is about to change in L2.
  void invalidate(const Transaction& transaction);

 private:
  [[nodiscard]] Address line_of(const Transaction& transaction) const;
  [[nodiscard]] int set_of(Address line) const { return static_cast<int>(scatter(line >> line_bits_, tags_.sets())); }
  CacheLine& allocate(Address line, Interconnect& link, Cycle now);

  const L1Spec& spec_;
  MemoryCounters& counters_;
  TagArray tags_;
  int line_bits_;
};

}  // namespace warpsim
