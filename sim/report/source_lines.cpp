#include "report/source_lines.h"

#include <map>
#include <numeric>

namespace warpsim {

std::vector<LineProfile> stalls_by_line(const KernelResult& kernel) {
  std::map<std::pair<std::string, int>, StallCycles> sums;
  for (const InstructionProfile& instruction : kernel.instructions) {
    if (instruction.source.line <= 0) continue;
    StallCycles& sum = sums[{instruction.source.file, instruction.source.line}];
    for (int reason = 0; reason < kStallCount; ++reason) sum[reason] += instruction.stalls[reason];
  }
  std::vector<LineProfile> lines;
  lines.reserve(sums.size());
  for (const auto& [place, stalls] : sums) lines.push_back({place.first, place.second, stalls});
  return lines;
}

std::int64_t total_cycles(const StallCycles& stalls) {
  return std::accumulate(stalls.begin(), stalls.end(), std::int64_t{0});
}

}  // namespace warpsim
