#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "core/group_turns.h"
#include "core/ready_lanes.h"
#include "core/ready_sets.h"
#include "core/register_ports.h"
#include "core/wake_queue.h"

namespace warpsim {

/// One warp scheduler: its sleeping warps, its ready ones, and the choice among them.
///
/// With few warps, as on recent GPUs, one is ready from the moment that all its waits are known, and ReadyLanes tell
/// when it can issue. With more, it sleeps until they are over and then joins the ReadySets. The rules are the same.
///
/// A register-bank conflict freezes the fixed-latency pipeline, stall counts included. The wheel that times those
/// therefore runs on a clock that leaves frozen cycles out.
class Scheduler {
 public:
  Scheduler(const SmSpec& sm, int max_warps);

  [[nodiscard]] const Gate& gate(int index) const { return gates_[index]; }
  [[nodiscard]] bool has_few_warps() const { return has_few_; }
  /// After an issue at `now`. Here and below, kFew is `has_few_warps()`.
  template <bool kFew>
  [[gnu::always_inline]] void close_gate(int gate, Cycle now, Cycle until) {
    if constexpr (kFew) {
      until = std::max(until, now);
      gates_[gate].set_opening(until);
      foreseen_ &= ~(lanes_.needing(gate) & -unsigned{until > resumes_});
      lanes_.close_gate(gate, now, std::min(until, lanes_.reach()));
    } else {
      gates_[gate].close(now + 1, until);
    }
  }
  /// Returns when the arithmetic instruction starts in its pipe.
  template <bool kFew>
  [[gnu::always_inline]] Cycle use_pipe(const IssuePlan& plan, Cycle now) {
    const int gate = plan.gate;
    Port& unit = gates_[gate].unit;
    const Tick start = unit.reserve(to_ticks(now), plan.duration);
    // A scheduler that shares the pipe may yet issue in this very cycle.
    const Cycle reopens = to_cycle(unit.free_at() - plan.queue);
    if (reopens > now + (plan.is_private ? 1 : 0)) close_gate<kFew>(gate, now, reopens);
    return to_cycle(start);
  }
  /// For a gate that was closed until kNever.
  void set_opening(int gate, Cycle cycle);

  /// Makes the warp the youngest.
  void admit(Warp& warp);
  void retire(const Warp& warp);
  /// To be called before it runs up to `until`, which is no more than a window away.
  void look_ahead(Cycle until) {
    if (has_few_ && until - lanes_.origin() > ReadyLanes::kReach / 2) move_origin(until - ReadyLanes::kReach / 4);
  }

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
  /// For a warp that waits for nothing after `due`. With `counts_down`, that is the end of its stall count.
  template <bool kFew>
  [[gnu::always_inline]] void expect(Warp& warp, Cycle due, bool counts_down, Cycle next_pick) {
    if constexpr (kFew) {
      warp.counts_down = counts_down;
      return put_in_lane(warp, due, due > next_pick);
    }
    if (due <= next_pick) return put_in_set(warp, due);
    warp.is_prepared = true;
    counts_down ? stall(warp, due) : sleep(warp, due);
  }

  /// No sleeping warp is due before this.
  [[nodiscard]] Cycle next_wake() const { return next_wake_; }

  /// Ends the waits that are over by `now`, with `wake(warp, cycle)` for the warps that may have more to wait for.
  /// Returns false if it has left those of `sleep_long`.
  template <bool kFew, class Wake>
  [[gnu::always_inline]] bool wake_due(Cycle now, bool ends_long_waits, Warp* slots, Wake wake) {
    const auto end_wait = [&](Warp& warp, Cycle due) {
      !kFew&& warp.is_prepared ? put_in_set(warp, due) : wake(warp, due);
    };
    for (;;) {
      const Cycle stalled = stalled_.next() + frozen_cycles_;
      const Cycle due = std::min(stalled, waiting_.next());
      next_wake_ = std::min(due, heap_.next());
      if (next_wake_ > now) return true;
      if (due <= now) {
        (stalled == due ? stalled_ : waiting_).pop(slots, [&](Warp& warp) { end_wait(warp, due); });
      } else if (const Cycle long_due = heap_.next(); ends_long_waits) {
        end_wait(slots[heap_.pop()], long_due);
      } else {
        return false;
      }
    }
  }

  /// The warp that would issue at `now`, if any. It stays ready until `take`. With few warps, `now` first moves on
  /// over the cycles before `horizon` in which nothing can happen.
  template <bool kFew>
  [[gnu::always_inline]] Warp* pick(Cycle& now, Cycle horizon) {
    if constexpr (!kFew) return pick_from_sets(now);
    const auto [cycle, able] = lanes_.first_opening(now);
    const Cycle last = std::max(now, std::min(horizon, next_wake_) - 1);
    if (cycle > last) {
      last_pick_ = now = last;
      return nullptr;
    }
    last_pick_ = now = cycle;
    return (able & greedy_lane_) != 0 ? greedy_ : pick_among(able);
  }
  /// The warp that would issue at `resumes_at()` instead of the one that just did, if that is before `horizon` and
  /// plain to see. It rests on the lanes as they were before that issue, so the host can work on both issues at once.
  [[gnu::always_inline]] Warp* pick_foreseen(Cycle horizon) {
    if (foreseen_ == 0 || resumes_ >= std::min(horizon, next_wake_)) return nullptr;
    last_pick_ = resumes_;
    return pick_among(foreseen_);
  }

  template <bool kFew>
  [[gnu::always_inline]] void take(Warp& warp, Cycle next_issue) {
    warp.state = WarpState::issuing;
    if constexpr (kFew) {
      foreseen_ = lanes_.able_to_issue(next_issue) & ~(1U << warp.rank);
      lanes_.remove(warp.rank, warp.gate);
      greedy_lane_ = is_greedy_ << warp.rank;
    } else {
      sets_.remove(warp.rank, warp.gate);
    }
    greedy_ = &warp;
    last_rank_ = warp.rank;
    resumes_ = next_issue;
    ++issue_slots;
  }

  /// Whether the warp that has just issued, and whose own waits are over by `next`, is sure to be picked then.
  [[nodiscard, gnu::always_inline]] bool would_keep(const Warp& warp, Cycle next) const {
    return is_greedy_ != 0 && std::max(resumes_, gates_[warp.gate].opens_at()) <= next && next < next_wake_;
  }
  /// Picks and takes it again.
  template <bool kFew>
  [[gnu::always_inline]] void keep(Cycle now, Cycle next_issue) {
    if constexpr (kFew) foreseen_ = lanes_.able_to_issue(next_issue);
    last_pick_ = now;
    resumes_ = next_issue;
    ++issue_slots;
  }

  /// Of the cycles since a warp became ready, those for which its gate was closed and those that were frozen.
  struct Delays {
    Cycle throttled;
    Cycle frozen;
  };
  /// For a warp that issues at `now`.
  template <bool kFew>
  [[nodiscard, gnu::always_inline]] Delays delays(const Warp& warp, Cycle now) const {
    const Cycle frozen = frozen_cycles_ - warp.frozen_before;
    if constexpr (kFew) return {warp.throttled + lanes_.throttled(warp.rank), frozen};
    return {std::clamp<Cycle>(warp.throttled + gates_[warp.gate].closed_before(now), 0, now - warp.ready_since),
            frozen};
  }
  /// For one that is still waiting at `end`.
  [[nodiscard]] Delays delays_so_far(const Warp& warp, Cycle end) const;

  void rest_until(Cycle cycle) { resumes_ = std::max(resumes_, cycle); }
  [[nodiscard]] Cycle resumes_at() const { return resumes_; }
  /// Stops the pipeline for `cycles` after an issue at `now`.
  void freeze(Cycle now, int cycles) {
    foreseen_ = 0;
    frozen_cycles_ += cycles;
    thaws_ = now + 1 + cycles;
    rest_until(thaws_);
    if (const unsigned ranks = has_few_ ? lanes_.not_due(now) : 0; ranks != 0) postpone(ranks, cycles);
  }

  /// The first cycle, from `earliest` on, at which it may have something to do.
  template <bool kFew>
  [[nodiscard, gnu::always_inline]] Cycle next_event(Cycle earliest) const {
    const Cycle next =
        std::min(next_wake_, kFew ? lanes_.next_change(std::max(last_pick_, lanes_.origin())) : sets_.earliest(gates_));
    return std::max(next, std::max(resumes_, earliest));
  }

  void prefetch() const {
    heap_.prefetch();
    prefetch_bytes(by_rank_.data(), std::min<std::size_t>(by_rank_.size(), 64) * sizeof(void*));
    prefetch_address(policy_.get());
  }
  /// Calls `visit(warp)` for those that can issue or are due before `cycle`, or are in a short delay.
  template <class Visit>
  void visit_upcoming(Cycle cycle, Warp* slots, Visit visit) const {
    const auto visit_slot = [&](int slot) { visit(slots[slot]); };
    stalled_.visit_heads(visit_slot);
    waiting_.visit_heads(visit_slot);
    heap_.visit_due(cycle, visit_slot);
    for (unsigned ranks = has_few_ ? lanes_.occupied() : 0; ranks != 0; ranks &= ranks - 1) {
      visit(*by_rank_[std::countr_zero(ranks)]);
    }
  }

  RegisterPorts register_ports;
  std::int64_t issue_slots = 0;
  Warp* picked = nullptr;  ///< Issues at `resumes_at()`, once the other schedulers have caught up.

 private:
  [[gnu::always_inline]] void mark_ready(Warp& warp, Cycle due) {
    warp.state = WarpState::ready;
    warp.ready_since = due;
    warp.frozen_before = frozen_before(due);
  }
  [[gnu::always_inline]] void put_in_set(Warp& warp, Cycle due) {
    mark_ready(warp, due);
    warp.throttled = -gates_[warp.gate].closed_before(due);
    sets_.add(warp.rank, warp.gate);
  }
  /// Unless it `is_waiting`, it is due by the next pick.
  [[gnu::always_inline]] void put_in_lane(Warp& warp, Cycle due, bool is_waiting) {
    mark_ready(warp, due);
    const Cycle earliest = earliest_in_reach(warp);
    warp.throttled = earliest - due;
    lanes_.add(warp.rank, warp.gate, is_waiting ? due : lanes_.origin(), earliest);
  }
  /// What the warp's lane holds. A gate that opens later counts as opening at the lanes' reach, until that moves.
  [[nodiscard]] Cycle earliest_in_reach(const Warp& warp) const {
    return std::max(warp.ready_since, std::min(gates_[warp.gate].opens_at(), lanes_.reach()));
  }
  /// Calls `change()`, which may move the lanes' origin, ranks or a gate's opening, and brings the lanes up to date.
  template <class Change>
  [[gnu::always_inline]] inline void refill_lanes(Change change);
  /// Lengthens the stall counts of those ranks.
  void postpone(unsigned ranks, int cycles);
  void note_sleep(Warp& warp, Cycle until) {
    warp.state = WarpState::asleep;
    next_wake_ = std::min(next_wake_, until);
  }
  /// For a cycle that is not before the last freeze.
  [[nodiscard]] Cycle frozen_before(Cycle cycle) const { return frozen_cycles_ - std::max<Cycle>(0, thaws_ - cycle); }
  [[gnu::always_inline]] Warp* pick_among(unsigned able) {
    if (group_turns_ != nullptr) [[likely]]
      return by_rank_[group_turns_->pick_among_few(able, last_rank_)];
    if ((able & (able - 1)) == 0) return by_rank_[std::countr_zero(able)];
    const std::uint64_t word = able;
    return by_rank_[policy_->pick(ReadyWarps({&word, 1}), last_rank_)];
  }
  [[gnu::always_inline]] Warp* pick_from_sets(Cycle now) {
    if (is_greedy_ != 0 && greedy_ != nullptr && greedy_->state == WarpState::ready &&
        gates_[greedy_->gate].opens_at() <= now) {
      return greedy_;
    }
    const std::span<const std::uint64_t> able = sets_.able_to_issue(gates_, now);
    if (able.empty()) return nullptr;
    if (able.size() == 1 && std::has_single_bit(able[0])) return by_rank_[std::countr_zero(able[0])];
    return by_rank_[policy_->pick(ReadyWarps(able), last_rank_)];
  }
  void close_up_ranks();
  void move_origin(Cycle origin);

  ReadyLanes lanes_;
  Cycle resumes_ = 0;
  Cycle last_pick_ = 0;
  Cycle frozen_cycles_ = 0;
  Cycle thaws_ = 0;
  Cycle next_wake_ = kNever;
  Warp* greedy_ = nullptr;    ///< The warp that issued last.
  unsigned greedy_lane_ = 0;  ///< Its lane, if the policy stays with it.
  unsigned foreseen_ = 0;     ///< The other ranks that can issue at `resumes_`; 0 if that is not known.
  int last_rank_ = ReadyWarps::kNone;
  bool has_few_;
  std::size_t most_ranks_;
  std::unique_ptr<SchedulerPolicy> policy_;
  GroupTurns* group_turns_;  ///< The policy, if it is that one.
  unsigned is_greedy_;
  std::vector<Warp*> by_rank_;
  Gates gates_;  ///< Schedulers that share their pipes keep those gates alike.
  WakeHeap heap_;
  WakeWheel stalled_;
  WakeWheel waiting_;
  ReadySets sets_;
};

}  // namespace warpsim
