#include "core/group_turns.h"

namespace warpsim {

GroupTurns::GroupTurns(const SmSpec& sm) : group_size_(sm.active_warps) {
  for (int rank = 0; rank < kFew; ++rank) {
    const int start = rank - rank % group_size_;
    groups_[rank] = static_cast<std::uint16_t>((1 << std::min(start + group_size_, kFew)) - (1 << start));
  }
}

int GroupTurns::pick(const ReadyWarps& ready, int last) {
  const int oldest = ready.oldest();
  if (ready.first_from(oldest + 1) == ReadyWarps::kNone) return oldest;  // a lone warp uses up no turn
  const int group = oldest < group_size_ ? 0 : oldest / group_size_;
  const int start = group * group_size_;
  if (group >= static_cast<int>(turns_.size())) turns_.resize(group + 1);
  const bool continues = last < start + group_size_ && (last >= start || group == 0);
  const int later = ready.first_from(continues ? last + 1 : turns_[group]);
  const int chosen = later != ReadyWarps::kNone && later < start + group_size_ ? later : oldest;
  turns_[group] = chosen + 1;
  return chosen;
}

}  // namespace warpsim
