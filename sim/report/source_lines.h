// Stalls gathered by line of the user's source.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace warpsim {

struct LineProfile {
  std::string file;
  int line = 0;
  StallCycles stalls{};
};

/// By file and line. Instructions whose line is unknown are left out.
std::vector<LineProfile> stalls_by_line(const KernelResult& kernel);

std::int64_t total_cycles(const StallCycles& stalls);
inline std::int64_t issue_count(const StallCycles& stalls) { return stalls[static_cast<int>(Stall::selected)]; }

}  // namespace warpsim
