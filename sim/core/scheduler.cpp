#include "core/scheduler.h"

namespace warpsim {

Scheduler::Scheduler(const SmSpec& sm, int max_warps)
    : words_(divide_up(max_warps + max_warps / 4 + 1, 64)),  // spare ranks make closing them up rare
      policy_(make_scheduler_policy(sm)),
      is_greedy_(policy_->is_greedy()),
      many_ready_(words_ > 1 ? kGateCount * words_ : 0),
      candidates_(words_ > 1 ? words_ : 0) {}

void Scheduler::admit(Warp& warp) {
  if (by_rank_.size() == 64 * words_) close_up_ranks();
  warp.rank = static_cast<int>(by_rank_.size());
  by_rank_.push_back(&warp);
}

void Scheduler::retire(const Warp& warp) {
  by_rank_[warp.rank] = nullptr;
  if (policy_->needs_dense_ranks()) close_up_ranks();
}

void Scheduler::close_up_ranks() {
  if (last_rank_ != ReadyWarps::kNone) {
    last_rank_ -= static_cast<int>(std::count(by_rank_.begin(), by_rank_.begin() + last_rank_ + 1, nullptr));
  }
  std::erase(by_rank_, nullptr);
  few_ready_ = {};
  std::fill(many_ready_.begin(), many_ready_.end(), 0);
  for (std::size_t rank = 0; rank < by_rank_.size(); ++rank) {
    Warp& warp = *by_rank_[rank];
    warp.rank = static_cast<int>(rank);
    if (warp.state == WarpState::ready) ready_word(warp) |= bit_of(warp);
  }
}

Warp* Scheduler::pick_among_many(Cycle now, Cycle& reopens) {
  const std::uint64_t* candidates = nullptr;
  for (unsigned rest = ready_gates_; rest != 0; rest &= rest - 1) {
    const int gate = std::countr_zero(rest);
    reopens = std::min(reopens, gates[gate].opens_at());
    if (gates[gate].opens_at() > now) continue;
    const std::uint64_t* more = &many_ready_[gate * words_];
    if (candidates != nullptr) {
      for (std::size_t word = 0; word < words_; ++word) candidates_[word] = candidates[word] | more[word];
      more = candidates_.data();
    }
    candidates = more;
  }
  return candidates == nullptr ? nullptr : by_rank_[policy_->pick(ReadyWarps({candidates, words_}), last_rank_)];
}

}  // namespace warpsim
