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
    const unsigned last_group = groups_[std::max(last, 0)];
    const unsigned in_turn = (few_turns_ & ~last_group) | (~0U << (last + 1) & last_group);
    const unsigned group = groups_[std::countr_zero(ready)];
    const int chosen = std::countr_zero((ready & in_turn & group) | ready << kFew) & (kFew - 1);
    const unsigned had_choice = -static_cast<unsigned>((ready & (ready - 1)) != 0);
    few_turns_ ^= (few_turns_ ^ ~1U << chosen) & group & had_choice;
    return chosen;
  }

 private:
  static constexpr int kFew = ReadyLanes::kRanks;

  int group_size_;
  unsigned few_turns_ = ~0U;                ///< In each group, the ranks after the one that was chosen last.
  std::array<std::uint16_t, kFew> groups_;  ///< The members of each rank's.
  std::vector<int> turns_;                  ///< Whose turn it is in each group.
};

}  // namespace warpsim
