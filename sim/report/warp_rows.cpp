#include "report/warp_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/text_layout.h"

namespace warpsim {

WarpRows warp_rows(const KernelResult& kernel, std::size_t most_rows) {
  WarpRows result{.sm_id = kernel.timeline.front().sm_id, .start = kNever, .truncated = kernel.timeline_truncated};
  for (const TimelineSpan& span : kernel.timeline) {
    if (span.sm_id == result.sm_id) result.rows[span.warp_slot].push_back(&span);
  }
  result.slots = result.rows.size();
  while (result.rows.size() > most_rows) result.rows.erase(std::prev(result.rows.end()));
  for (const auto& row : result.rows) {
    for (const TimelineSpan* span : row.second) {
      result.start = std::min(result.start, span->start);
      result.end = std::max({result.end, span->end, span->start + 1});
      result.occurs[static_cast<int>(span->reason)] = true;
    }
  }
  return result;
}

std::string describe(const WarpRows& rows) {
  std::string text =
      fmt::format("SM {}, cycles {} to {}", rows.sm_id, grouped_digits(rows.start), grouped_digits(rows.end));
  if (rows.truncated) text += " (where recording reached its limit)";
  if (rows.slots > rows.rows.size()) text += fmt::format(", {} of {} warp slots", rows.rows.size(), rows.slots);
  return text;
}

std::map<std::uint32_t, std::string> instruction_texts(const KernelResult& kernel) {
  std::map<std::uint32_t, std::string> texts;
  for (const InstructionProfile& profile : kernel.instructions) texts[profile.index] = profile.source.text;
  return texts;
}

}  // namespace warpsim
