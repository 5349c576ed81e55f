#pragma once

#include <array>
#include <vector>

#include "core/ready_lanes.h"
#include "core/scheduler_policy.h"

namespace warpsim {

/// The policy greedy_then_round_robin: takes turns among the oldest group of warps that has a ready one. On an H100 up
/// to eight warps of a scheduler advance evenly, and further ones fall behind.
///
/// It is asked for most instructions of most runs, so a scheduler calls it directly.
class GroupTurns final : public SchedulerPolicy {
 public:
  explicit GroupTurns(const SmSpec& sm);

  [[nodiscard]] bool is_greedy() const override { return true; }
  [[nodiscard]] bool needs_dense_ranks() const override { return true; }
  int pick(const ReadyWarps& ready, int last) override;

  /// The same choice without a branch, given a bit for each of at most kFew ranks.
  [[gnu::always_inline]] int pick_among_few(unsigned ready, int last) {
    // The sum carries from any ready rank to the end of its group, and no further.
    const unsigned group_ends = (((ready & inner_ranks_) + inner_ranks_) | ready) & ~inner_ranks_;
    const unsigned up_to_first_end = group_ends ^ (group_ends - 1);
    const unsigned in_turn = ready & turns_after(last) & up_to_first_end;
    const int chosen = std::countr_zero(in_turn | ready << kFew) & (kFew - 1);
    const unsigned had_choice = -static_cast<unsigned>((ready & (ready - 1)) != 0);
    few_turns_ ^= (few_turns_ ^ turns_after(chosen)) & had_choice;
    return chosen;
  }

 private:
  static constexpr int kFew = ReadyLanes::kRanks;

  struct Group {
    std::uint32_t others;  ///< The ranks outside it.
    std::uint32_t later;   ///< Its ranks after this one.
  };

  [[nodiscard, gnu::always_inline]] unsigned turns_after(int rank) const {
    const Group& group = groups_[rank + 1L];
    return (few_turns_ & group.others) | group.later;
  }

  int group_size_;
  unsigned inner_ranks_ = ~0U;          ///< All but the last of each group.
  unsigned few_turns_ = ~0U;            ///< In each group, the ranks after the one that was chosen last.
  std::array<Group, kFew + 1> groups_;  ///< Each rank's, from ReadyWarps::kNone on.
  std::vector<int> turns_;              ///< Whose turn it is in each group.
};

}  // namespace warpsim
