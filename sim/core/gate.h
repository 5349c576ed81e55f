#pragma once

#include <algorithm>
#include <array>

#include "device/device.h"
#include "memory/port.h"

namespace warpsim {

/// Gates 0 to kPipeCount - 1 lead to the arithmetic pipes.
constexpr int kMemoryGate = kPipeCount;
constexpr int kOpenGate = kPipeCount + 1;
constexpr int kGateCount = kPipeCount + 2;

/// The entrance to a unit, closed while the unit can take no instruction. It keeps a running total of closed cycles,
/// so the part of any warp's wait that it caused is the difference of two readings.
class Gate {
 public:
  [[nodiscard]] Cycle opens_at() const { return opens_; }
  /// For a cycle that is not before the last closing.
  [[nodiscard]] Cycle closed_before(Cycle cycle) const { return std::min(cycle, opens_) - open_earlier_; }

  void close(Cycle from, Cycle until) {
    open_earlier_ = std::min(from, until) - closed_before(from);
    opens_ = until;
  }
  /// For a gate that was closed until kNever, or whose total nobody reads.
  void set_opening(Cycle cycle) { opens_ = cycle; }

  Port unit;

 private:
  Cycle opens_ = 0;
  Cycle open_earlier_ = 0;  ///< Than the last closing.
};

using Gates = std::array<Gate, kGateCount>;

}  // namespace warpsim
