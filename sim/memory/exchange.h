#pragma once

#include <span>
#include <vector>

#include "memory/interconnect.h"
#include "memory/partitions.h"

namespace warpsim {

/// At the end of a window, takes the requests in one outbox of every SM to the partitions, in order of time and then
/// of SM. Exchanges for different outboxes share nothing, so they can run at once.
class alignas(64) Exchange {
 public:
  struct Sender {
    Interconnect* link = nullptr;
    int sm = 0;
  };

  explicit Exchange(int outbox) : outbox_(outbox) {}

  /// Serves the requests that leave in [start, end), and writes each reply time over the departure.
  void run(std::span<const Sender> senders, Cycle start, Cycle end, MemoryPartitions& partitions);

  [[nodiscard]] const MemoryCounters& counters() const { return counters_; }

 private:
  struct Entry {
    Request* request = nullptr;
    int sm = 0;
    MemoryPartitions::Place place;
  };

  int outbox_;
  MemoryCounters counters_;
  std::vector<Entry> gathered_;
  std::vector<Entry> sorted_;
  std::vector<std::uint32_t> places_;  ///< By cycle of the window.
};

}  // namespace warpsim
