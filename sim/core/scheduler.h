#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "core/gate.h"
#include "core/register_ports.h"
#include "core/scheduler_policy.h"
#include "core/wake_queue.h"

namespace warpsim {

/// One warp scheduler: its sleeping warps, its ready ones by the gate that they need, and the choice among them.
///
/// A register-bank conflict freezes the fixed-latency pipeline, stall counts included. The wheel that times those
/// therefore runs on a clock that leaves frozen cycles out.
class Scheduler {
 public:
  Scheduler(const SmSpec& sm, int max_warps);

  std::array<Gate, kGateCount> gates;  ///< Schedulers that share their pipes keep those gates alike.
  RegisterPorts register_ports;
  std::int64_t issue_slots = 0;
  Warp* picked = nullptr;  ///< Issues at `resumes_at()`, once the other schedulers have caught up.

  /// Makes the warp the youngest.
  void admit(Warp& warp);
  void retire(const Warp& warp);

  /// Has the warp count its stall down, which takes until `until` if nothing freezes.
  void stall(Warp& warp, Cycle until) {
    if (!stalled_.push(warp, until - frozen_cycles_)) [[unlikely]]
      heap_.push(warp.slot, until);
    note_sleep(warp, until);
  }
  void sleep(Warp& warp, Cycle until) {
    if (until - resumes_ >= WakeWheel::kSpan || !waiting_.push(warp, until)) heap_.push(warp.slot, until);
    note_sleep(warp, until);
  }
  void sleep_long(Warp& warp, Cycle until) {
    heap_.push(warp.slot, until);
    note_sleep(warp, until);
  }

  /// No warp is due before this.
  [[nodiscard]] Cycle next_wake() const { return next_wake_; }

  /// Calls `wake(warp, cycle)` for the warps that are due by `now`. Returns false if it has left those of `sleep_long`.
  template <class Wake>
  [[gnu::always_inline]] bool wake_due(Cycle now, bool ends_long_waits, Warp* slots, Wake wake) {
    for (;;) {
      const Cycle stalled = stalled_.next() + frozen_cycles_;
      const Cycle due = std::min(stalled, waiting_.next());
      next_wake_ = std::min(due, heap_.next());
      if (next_wake_ > now) return true;
      if (due <= now) {
        (stalled == due ? stalled_ : waiting_).pop(slots, [&](Warp& warp) { wake(warp, due); });
      } else if (const Cycle long_due = heap_.next(); ends_long_waits) {
        wake(slots[heap_.pop()], long_due);
      } else {
        return false;
      }
    }
  }

  [[gnu::always_inline]] void make_ready(Warp& warp, Cycle now) {
    const int gate = warp.gate;
    warp.state = WarpState::ready;
    warp.ready_since = now;
    warp.gate_closed_before = gates[gate].closed_before(now);
    warp.frozen_before = frozen_before(now);
    ready_word(warp) |= bit_of(warp);
    ++ready_count_[gate];
    ready_gates_ |= 1U << gate;
  }

  /// The warp that would issue at `now`; it stays ready until `take`. If none, `reopens` is lowered to when one could.
  [[gnu::always_inline]] Warp* pick(Cycle now, Cycle& reopens) {
    if (greedy_ != nullptr && greedy_->state == WarpState::ready && gates[greedy_->gate].opens_at() <= now) {
      return greedy_;
    }
    if (words_ > 1) [[unlikely]]
      return pick_among_many(now, reopens);
    std::uint64_t candidates = 0;
    for (unsigned rest = ready_gates_; rest != 0; rest &= rest - 1) {
      const int gate = std::countr_zero(rest);
      const Cycle opens = gates[gate].opens_at();
      reopens = std::min(reopens, opens);
      candidates |= few_ready_[gate] & -std::uint64_t{opens <= now};
    }
    if (candidates == 0) return nullptr;
    if ((candidates & (candidates - 1)) == 0) return by_rank_[std::countr_zero(candidates)];
    return by_rank_[policy_->pick(ReadyWarps({&candidates, 1}), last_rank_)];
  }

  [[gnu::always_inline]] void take(Warp& warp, Cycle next_issue) {
    const int gate = warp.gate;
    warp.state = WarpState::issuing;
    ready_word(warp) &= ~bit_of(warp);
    ready_gates_ &= ~(static_cast<unsigned>(--ready_count_[gate] == 0) << gate);
    greedy_ = is_greedy_ ? &warp : nullptr;
    last_rank_ = warp.rank;
    resumes_ = next_issue;
    ++issue_slots;
  }

  void rest_until(Cycle cycle) { resumes_ = std::max(resumes_, cycle); }
  [[nodiscard]] Cycle resumes_at() const { return resumes_; }
  /// After an issue. It is quicker than `next_event`, and may be too early.
  [[nodiscard]] Cycle next_chance() const { return std::max(resumes_, next_wake_ & -Cycle{ready_gates_ == 0}); }
  /// Stops the pipeline for `cycles` after an issue at `now`.
  void freeze(Cycle now, int cycles) {
    frozen_cycles_ += cycles;
    thaws_ = now + 1 + cycles;
    rest_until(thaws_);
  }
  /// For a cycle that is not before the last freeze.
  [[nodiscard]] Cycle frozen_before(Cycle cycle) const { return frozen_cycles_ - std::max<Cycle>(0, thaws_ - cycle); }

  void prefetch() const {
    heap_.prefetch();
    prefetch_bytes(by_rank_.data(), std::min<std::size_t>(by_rank_.size(), 64) * sizeof(void*));
    prefetch_address(policy_.get());
  }
  /// Calls `visit(warp)` for those that are ready or due before `cycle`, or in a short delay.
  template <class Visit>
  void visit_upcoming(Cycle cycle, Warp* slots, Visit visit) const {
    const auto visit_slot = [&](int slot) { visit(slots[slot]); };
    stalled_.visit_heads(visit_slot);
    waiting_.visit_heads(visit_slot);
    heap_.visit_due(cycle, visit_slot);
    for (unsigned gates_left = words_ == 1 ? ready_gates_ : 0; gates_left != 0; gates_left &= gates_left - 1) {
      for (std::uint64_t ranks = few_ready_[std::countr_zero(gates_left)]; ranks != 0; ranks &= ranks - 1) {
        visit(*by_rank_[std::countr_zero(ranks)]);
      }
    }
  }

  /// The first cycle, from `earliest` on, at which it may have something to do.
  [[nodiscard]] Cycle next_event(Cycle earliest) const {
    Cycle next = next_wake_;
    for (unsigned rest = ready_gates_; rest != 0; rest &= rest - 1) {
      next = std::min(next, gates[std::countr_zero(rest)].opens_at());
    }
    return std::max({next, resumes_, earliest});
  }

 private:
  std::uint64_t& ready_word(const Warp& warp) {
    if (words_ == 1) [[likely]]
      return few_ready_[warp.gate];
    return many_ready_[warp.gate * words_ + static_cast<unsigned>(warp.rank) / 64];
  }
  static std::uint64_t bit_of(const Warp& warp) { return std::uint64_t{1} << static_cast<unsigned>(warp.rank) % 64; }
  void note_sleep(Warp& warp, Cycle until) {
    warp.state = WarpState::asleep;
    next_wake_ = std::min(next_wake_, until);
  }
  Warp* pick_among_many(Cycle now, Cycle& reopens);
  void close_up_ranks();

  Cycle resumes_ = 0;
  Cycle frozen_cycles_ = 0;
  Cycle thaws_ = 0;
  Cycle next_wake_ = kNever;
  Warp* greedy_ = nullptr;  ///< The warp that issued last, if the policy stays with it.
  int last_rank_ = ReadyWarps::kNone;
  unsigned ready_gates_ = 0;
  std::size_t words_;
  std::unique_ptr<SchedulerPolicy> policy_;
  bool is_greedy_;
  /// For each gate, `words_` words with a bit per rank. The usual single word is kept close at hand.
  std::array<std::uint64_t, kGateCount> few_ready_{};
  std::vector<std::uint64_t> many_ready_;
  std::vector<Warp*> by_rank_;
  std::array<int, kGateCount> ready_count_{};
  WakeHeap heap_;
  WakeWheel stalled_;
  WakeWheel waiting_;
  std::vector<std::uint64_t> candidates_;
};

}  // namespace warpsim
