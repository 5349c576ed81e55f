#include "core/scheduler.h"

#include "support/host_tuning.h"

namespace warpsim {

Scheduler::Scheduler(const SmSpec& sm, int max_warps)
    : has_few_(max_warps <= ReadyLanes::kRanks),
      // Spare ranks make closing them up rare.
      most_ranks_(has_few_ ? ReadyLanes::kRanks : round_up(max_warps + max_warps / 4 + 1, 64)),
      policy_(make_scheduler_policy(sm)),
      group_turns_(dynamic_cast<GroupTurns*>(policy_.get())),
      is_greedy_(policy_->is_greedy() ? 1 : 0),
      sets_(has_few_ ? 0 : static_cast<int>(most_ranks_)) {
  by_rank_.reserve(most_ranks_);
}

void Scheduler::admit(Warp& warp) {
  if (by_rank_.size() == most_ranks_) close_up_ranks();
  warp.rank = static_cast<int>(by_rank_.size());
  by_rank_.push_back(&warp);
}

void Scheduler::retire(const Warp& warp) {
  by_rank_[warp.rank] = nullptr;
  foreseen_ = 0;
  if (greedy_ == &warp) greedy_ = nullptr;
  if (greedy_ == nullptr) greedy_lane_ = 0;
  if (policy_->needs_dense_ranks()) close_up_ranks();
}

template <class Change>
void Scheduler::refill_lanes(Change change) {
  std::array<Warp*, ReadyLanes::kRanks> ready;
  std::size_t count = 0;
  for (unsigned ranks = lanes_.occupied(); ranks != 0; ranks &= ranks - 1) {
    Warp& warp = *(ready[count++] = by_rank_[std::countr_zero(ranks)]);
    warp.throttled += lanes_.throttled(warp.rank) - earliest_in_reach(warp);
  }
  lanes_.restart(lanes_.origin());
  change();
  for (Warp* warp : std::span(ready).first(count)) {
    const Cycle earliest = earliest_in_reach(*warp);
    warp->throttled += earliest;
    lanes_.add(warp->rank, warp->gate, std::max(warp->ready_since, lanes_.origin()),
               std::max(earliest, lanes_.origin()));
  }
}

WARPSIM_HOT void Scheduler::close_up_ranks() {
  if (last_rank_ != ReadyWarps::kNone) {
    last_rank_ -= static_cast<int>(std::count(by_rank_.begin(), by_rank_.begin() + last_rank_ + 1, nullptr));
  }
  const auto renumber = [&] {
    std::erase(by_rank_, nullptr);
    for (std::size_t rank = 0; rank < by_rank_.size(); ++rank) by_rank_[rank]->rank = static_cast<int>(rank);
  };
  if (has_few_) {
    if (greedy_ != nullptr) greedy_lane_ = is_greedy_ << last_rank_;
    return refill_lanes(renumber);
  }
  renumber();
  sets_.clear();
  for (const Warp* warp : by_rank_) {
    if (warp->state == WarpState::ready) sets_.add(warp->rank, warp->gate);
  }
}

void Scheduler::move_origin(Cycle origin) {
  refill_lanes([&] { lanes_.restart(origin); });
}

WARPSIM_HOT void Scheduler::set_opening(int gate, Cycle cycle) {
  const auto open = [&] { gates_[gate].set_opening(cycle); };
  if (cycle < kNever) has_few_ ? refill_lanes(open) : open();
}

WARPSIM_HOT void Scheduler::postpone(unsigned ranks, int cycles) {
  for (; ranks != 0; ranks &= ranks - 1) {
    Warp& warp = *by_rank_[std::countr_zero(ranks)];
    lanes_.remove(warp.rank, warp.gate);
    put_in_lane(warp, warp.ready_since + (warp.counts_down ? cycles : 0), true);
  }
}

Scheduler::Delays Scheduler::delays_so_far(const Warp& warp, Cycle end) const {
  Delays known = has_few_ ? delays<true>(warp, end) : delays<false>(warp, end);
  if (has_few_) known.throttled -= std::max<Cycle>(0, earliest_in_reach(warp) - end);
  return {known.throttled, frozen_before(end) - warp.frozen_before};
}

}  // namespace warpsim
