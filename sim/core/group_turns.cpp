#include "core/group_turns.h"

namespace warpsim {

GroupTurns::GroupTurns(const SmSpec& sm) : group_size_(sm.active_warps) {
  for (int rank = ReadyWarps::kNone; rank < kFew; ++rank) {
    const int start = std::max(rank, 0) / group_size_ * group_size_;
    const unsigned members = (1U << std::min(start + group_size_, kFew)) - (1U << start);
    groups_[rank + 1] = {~members, members & ~0U << (rank + 1)};
    inner_ranks_ &= ~std::bit_floor(members);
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
