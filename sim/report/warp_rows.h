// A kernel's recorded spans, arranged as the timelines draw them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/result.h"

namespace warpsim {

/// The warp slots of the first recorded SM. A slot holds one warp after another.
struct WarpRows {
  int sm_id = 0;
  Cycle start = 0;
  Cycle end = 0;
  std::size_t slots = 0;                                 ///< Including those left out of `rows`.
  std::map<int, std::vector<const TimelineSpan*>> rows;  ///< By slot.
  std::array<bool, kStallCount> occurs{};
  bool truncated = false;  ///< Recording stopped at `end`, short of the window.
};

/// The lowest `most_rows` slots. `kernel` must have spans, and outlive the rows.
WarpRows warp_rows(const KernelResult& kernel, std::size_t most_rows);
/// "SM 0, cycles 0 to 10,000, 48 of 300 warp slots"
std::string describe(const WarpRows& rows);

/// Each instruction's text, by `InstructionProfile::index`.
std::map<std::uint32_t, std::string> instruction_texts(const KernelResult& kernel);

}  // namespace warpsim
