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
/// A register-bank conflict freezes the fixed-latency pipeline, stall counts included. The wheel, which times those,
/// therefore runs on a clock that leaves frozen cycles out.
class Scheduler {
 public:
  Scheduler(const SmSpec& sm, int max_warps);

  std::array<Gate*, kGateCount> gates{};
  RegisterPorts register_ports;
  std::int64_t issue_slots = 0;

  /// Makes the warp the youngest.
  void admit(Warp& warp);
  void retire(const Warp& warp);

  /// Lets a fixed latency pass that ends at `until`, as seen at `now`.
  void delay(Warp& warp, Cycle now, Cycle until) {
    if (until - now >= WakeWheel::kSpan / 2) return sleep(warp, until);
    warp.state = WarpState::asleep;
    wheel_.push(warp, until - frozen_cycles_);
  }
  void sleep(Warp& warp, Cycle until) {
    warp.state = WarpState::asleep;
    heap_.push(warp.slot, until);
  }

  /// Calls `wake(warp, cycle)` for the warps that are due by `now`.
  template <class Wake>
  void wake_due(Cycle now, Warp* slots, Wake wake) {
    while (wheel_.next() + frozen_cycles_ <= now) {
      const Cycle due = wheel_.next() + frozen_cycles_;
      for (Warp* warp = wheel_.pop(); warp != nullptr;) wake(*std::exchange(warp, warp->next_in_queue), due);
    }
    while (heap_.next() <= now) {
      const Cycle due = heap_.next();
      wake(slots[heap_.pop()], due);
    }
  }

  void make_ready(Warp& warp, int gate, Cycle now) {
    warp.state = WarpState::ready;
    warp.gate = static_cast<std::uint8_t>(gate);
    warp.gate_closed_before = gates[gate]->closed_before(now);
    warp.frozen_before = frozen_.closed_before(now);
    ready_[word_of(warp)] |= bit_of(warp);
    ++ready_count_[gate];
    ready_gates_ |= 1U << gate;
  }

  /// The warp that would issue at `now`, or null. It stays ready until `take`.
  Warp* pick(Cycle now) {
    if (greedy_ && last_ != nullptr && last_->state == WarpState::ready && gates[last_->gate]->opens_at() <= now) {
      return last_;
    }
    if (words_ > 1) return pick_among_many(now);
    std::uint64_t candidates = 0;
    for (unsigned rest = ready_gates_; rest != 0; rest &= rest - 1) {
      const int gate = std::countr_zero(rest);
      candidates |= gates[gate]->opens_at() <= now ? ready_[gate] : 0;
    }
    if (candidates == 0) return nullptr;
    if ((candidates & (candidates - 1)) == 0) return by_rank_[std::countr_zero(candidates)];
    return by_rank_[policy_->pick(ReadyWarps({&candidates, 1}), last_rank_)];
  }

  void take(Warp& warp) {
    warp.state = WarpState::issuing;
    ready_[word_of(warp)] &= ~bit_of(warp);
    ready_gates_ &= ~(static_cast<unsigned>(--ready_count_[warp.gate] == 0) << warp.gate);
    last_ = &warp;
    last_rank_ = warp.rank;
  }

  void rest_until(Cycle cycle) { resumes_ = std::max(resumes_, cycle); }
  [[nodiscard]] Cycle resumes_at() const { return resumes_; }
  /// Stops the pipeline for `cycles` after an issue at `now`.
  void freeze(Cycle now, int cycles) {
    frozen_cycles_ += cycles;
    frozen_.close(now + 1, now + 1 + cycles);
    rest_until(now + 1 + cycles);
  }
  [[nodiscard]] Cycle frozen_cycles() const { return frozen_cycles_; }
  [[nodiscard]] Cycle frozen_before(Cycle cycle) const { return frozen_.closed_before(cycle); }

  void prefetch() const {
    heap_.prefetch();
    prefetch_bytes(by_rank_.data(), std::min<std::size_t>(by_rank_.size(), 64) * sizeof(void*));
    prefetch_address(policy_.get());
    prefetch_bytes(ready_.data(), kGateCount * sizeof(std::uint64_t));
  }
  /// Calls `visit(warp)` for those that are ready or due before `cycle`, or in a short delay.
  template <class Visit>
  void visit_upcoming(Cycle cycle, Warp* slots, Visit visit) const {
    wheel_.visit_heads(visit);
    heap_.visit_due(cycle, [&](int slot) { visit(slots[slot]); });
    for (unsigned gates_left = words_ == 1 ? ready_gates_ : 0; gates_left != 0; gates_left &= gates_left - 1) {
      for (std::uint64_t ranks = ready_[std::countr_zero(gates_left)]; ranks != 0; ranks &= ranks - 1) {
        visit(*by_rank_[std::countr_zero(ranks)]);
      }
    }
  }

  /// The first cycle, from `earliest` on, at which it may have something to do.
  [[nodiscard]] Cycle next_event(Cycle earliest) const {
    Cycle next = std::min(wheel_.next() + frozen_cycles_, heap_.next());
    for (unsigned rest = ready_gates_; rest != 0; rest &= rest - 1) {
      next = std::min(next, gates[std::countr_zero(rest)]->opens_at());
    }
    return std::max({next, resumes_, earliest});
  }

 private:
  [[nodiscard]] std::size_t word_of(const Warp& warp) const {
    return warp.gate * words_ + static_cast<unsigned>(warp.rank) / 64;
  }
  static std::uint64_t bit_of(const Warp& warp) { return std::uint64_t{1} << static_cast<unsigned>(warp.rank) % 64; }
  Warp* pick_among_many(Cycle now);
  void close_up_ranks();

  Cycle resumes_ = 0;
  Cycle frozen_cycles_ = 0;
  Warp* last_ = nullptr;
  int last_rank_ = ReadyWarps::kNone;
  unsigned ready_gates_ = 0;
  std::size_t words_;
  std::unique_ptr<SchedulerPolicy> policy_;
  bool greedy_;
  std::vector<std::uint64_t> ready_;  ///< For each gate, `words_` words with a bit per rank.
  std::vector<Warp*> by_rank_;
  std::array<int, kGateCount> ready_count_{};
  Gate frozen_;
  WakeHeap heap_;
  WakeWheel wheel_;
  std::vector<std::uint64_t> candidates_;
};

}  // namespace warpsim
