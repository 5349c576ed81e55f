// Throughput limits as "next free time" reservations, in fractions of a cycle.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/basics.h"

namespace warpsim {

using Tick = std::int64_t;
constexpr int kTickBits = 14;

constexpr Tick to_ticks(Cycle cycles) { return cycles << kTickBits; }
/// The cycle that a tick falls in.
constexpr Cycle to_cycle(Tick ticks) { return ticks >> kTickBits; }

/// Rounded up, so that nothing runs faster than its peak.
inline Tick duration_ticks(double cycles) {
  const double exact = cycles * (1 << kTickBits);
  const auto whole = static_cast<Tick>(exact);
  return static_cast<double>(whole) < exact ? whole + 1 : whole;
}

/// Something that serves one request at a time, in the order of the calls.
class Port {
 public:
  /// Returns when service starts.
  Tick reserve(Tick arrival, Tick duration) {
    const Tick start = std::max(free_, arrival);
    free_ = start + duration;
    busy_ += duration;
    return start;
  }

  [[nodiscard]] Tick free_at() const { return free_; }
  [[nodiscard]] Tick busy_ticks() const { return busy_; }
  /// Time in service, without the backlog that is left at `end`.
  [[nodiscard]] double busy_cycles(Cycle end) const {
    const Tick backlog = std::max<Tick>(0, free_ - to_ticks(end));
    return static_cast<double>(std::max<Tick>(0, busy_ - backlog)) / (1 << kTickBits);
  }

 private:
  Tick free_ = 0;
  Tick busy_ = 0;
};

/// The busy cycles of a group of like units.
struct BusyTally {
  double total = 0;
  double most = 0;
  int units = 0;

  void add(double cycles) {
    total += cycles;
    most = std::max(most, cycles);
    ++units;
  }
};

}  // namespace warpsim
