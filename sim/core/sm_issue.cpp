// The path that every instruction takes through an SM: waking, waiting, being picked and issuing.
#include <utility>

#include "core/sm.h"

namespace warpsim {
namespace {

/// Machine instructions are 16 bytes apart, or 8 with a gap for control words before compute capability 7.0.
bool needs_resolving(const Instruction& from, const Instruction* to) {
  return to == nullptr || from.reconverges || to->pc <= from.pc || to->pc > from.pc + 16;
}

}  // namespace

void Sm::run_schedulers() {
  in_own_mode([&]<class M>(M) { run_schedulers_in<M>(); });
}

template <class M>
void Sm::run_schedulers_in() {
  for (;;) {
    const auto [chosen, earliest, runner_up] = steps_.earliest();
    if (earliest >= until_) break;
    alone_until_ = std::max(earliest + 1, runner_up);
    horizon_ = std::min(until_, std::max(earliest + 1, runner_up + lead_));
    steps_.set(chosen, run_scheduler<M>(schedulers_[chosen], earliest));
  }
  now_ = until_;
}

template <class M>
Cycle Sm::run_scheduler(Scheduler& scheduler, Cycle now) {
  for (Warp* warp = std::exchange(scheduler.picked, nullptr);;) {
    now_ = now;
    if (warp == nullptr) {
      const auto wake_one = [&](Warp& woken, Cycle due) { wake_in<M>(woken, due); };
      // A long wait may be that of a warp that starts or ends.
      if (scheduler.next_wake() <= now &&
          !scheduler.wake_due<M::kFew>(now, now < alone_until_, warps_.data(), wake_one))
        break;
      warp = scheduler.pick<M::kFew>(now, horizon_);
      now_ = now;
    }
    if (warp == nullptr) {
      now = scheduler.next_event<M::kFew>(now + 1);
    } else if (!warp->plan->is_private && now >= alone_until_) {
      scheduler.picked = warp;
      break;
    } else {
      warp = issue_from<M>(scheduler, *warp, now);
      now = scheduler.resumes_at();
      if (warp != nullptr) continue;
    }
    if (now >= horizon_) return scheduler.next_event<M::kFew>(now);
  }
  scheduler.rest_until(now);
  return now;
}

template <class M>
Warp* Sm::issue_from(Scheduler& scheduler, Warp& warp, Cycle now) {
  book_time_ready(warp, scheduler.delays<M::kFew>(warp, now), now, 1);
  scheduler.take<M::kFew>(warp, now + issue_interval_);
  Warp* following = nullptr;
  while (warp.run.length != 0 ? issue<M, true>(scheduler, warp, now, following)
                              : issue<M, false>(scheduler, warp, now, following)) {
    now_ = ++now;
    book(warp, Stall::selected, now + 1);
    scheduler.keep<M::kFew>(now, now + issue_interval_);
  }
  return following;
}

template <class M, bool kInRun>
bool Sm::issue(Scheduler& scheduler, Warp& warp, Cycle now, Warp*& following) {
  Cycle delay = warp.plan->delay;
  const int conflict = execute<M, kInRun>(scheduler, warp, now);
  if constexpr (M::kControlBits) {
    if (conflict > 0) {
      scheduler.freeze(now, conflict);
      if (delay > 1) delay += conflict;
    }
  } else {
    // Each further instruction of the same cycle is booked one of the warp's following cycles.
    for (; delay < spec_.issue_width && warp.next != nullptr; ++delay) {
      if (std::max(warp.hold, sources_ready<false>(warp)).cycle() > now) break;
      if (scheduler.gate(warp.gate).opens_at() > now) break;
      book(warp, Stall::selected, warp.booked + 1);
      warp.run.length != 0 ? execute<M, true>(scheduler, warp, now) : execute<M, false>(scheduler, warp, now);
    }
  }
  warp.reason = Stall::wait;
  const Cycle next = now + 1;
  constexpr bool kFollowsRun = kInRun && M::kControlBits;  // the second of a pair may be anything
  const Cycle due = prepare<M, kFollowsRun>(scheduler, warp, now + delay, next);
  if (due > scheduler.resumes_at()) {
    if constexpr (M::kFew) following = scheduler.pick_foreseen(horizon_);
  } else if (due == next && warp.plan->is_private && scheduler.would_keep(warp, next) && next < horizon_) {
    return true;
  }
  if (due < kNever) scheduler.expect<M::kFew>(warp, due, M::kControlBits && due == now + delay, next);
  return false;
}

template <class M, bool kInRun>
int Sm::execute(Scheduler& scheduler, Warp& warp, Cycle now) {
  ++totals_.warp_instructions;
  if constexpr (kInRun) {
    const int conflict = execute_arithmetic<M>(scheduler, warp, now);
    totals_.thread_instructions += warp.run.lanes;
    --warp.run.length;
    warp.next = reinterpret_cast<const Instruction*>(reinterpret_cast<const std::byte*>(warp.next) + warp.run.stride);
    set_plan(warp, warp.instruction + 1);
    return conflict;
  }
  const Instruction& instruction = *warp.next;
  const IssuePlan& plan = *warp.plan;
  const Instruction* next = warp.stream->issue(now, step_);
  totals_.thread_instructions += std::popcount(step_.active);
  int conflict = 0;
  if (plan.is_arithmetic) {
    conflict = execute_arithmetic<M>(scheduler, warp, now);
    if (plan.resolving != 0 && (setup_.launch.architecture == 0 || needs_resolving(instruction, next))) {
      warp.hold = {now + plan.resolving, Stall::branch_resolving};
    }
  } else if (plan.uses_only_banks && memory_.is_flowing()) {
    const LoadStoreUnit::Report report = memory_.submit_to_banks(instruction, step_, warp.scheduler, now);
    const Cycle room = memory_.room_at(warp.scheduler);
    if (room > now + 1) scheduler.close_gate<M::kFew>(kMemoryGate, now, room);
    produce<M::kControlBits>(warp, instruction, {report.done, Stall::short_scoreboard},
                             {report.served + spec_.load_store.source_latency, Stall::short_scoreboard});
  } else {
    execute_other(warp, instruction);
  }
  set_next(warp, next);
  return conflict;
}

template <class M>
int Sm::execute_arithmetic(Scheduler& scheduler, Warp& warp, Cycle now) {
  const IssuePlan& plan = *warp.plan;
  const Cycle start = scheduler.use_pipe<M::kFew>(plan, now);
  if (plan.is_tracked) {
    const Readiness result(start + plan.latency, plan.dependence);
    const Cycle sources_free = start + std::min(plan.latency, spec_.load_store.source_latency);
    produce<M::kControlBits>(warp, *warp.next, result, {sources_free, plan.dependence});
  }
  if (!plan.is_private) [[unlikely]] {
    for (Scheduler& other : schedulers_) {
      if (&other != &scheduler) other.use_pipe<M::kFew>(plan, now);
    }
    steps_.go_first(warp.scheduler + 1);
  }
  return M::kControlBits && plan.reads_banks ? scheduler.register_ports.read(plan.reads, warp.slot, now) : 0;
}

void Sm::plan_next(Warp& warp) {
  const std::uint32_t index = warp.instruction;
  instructions_seen_ = std::max(instructions_seen_, index + 1);
  use_tables(*tables_);
  if (plans_[index] == nullptr) plans_[index] = &tables_->plan_storage.emplace_back(*warp.next, setup_);
  warp.plan = plans_[index];
}

void Sm::wake(Warp& warp, Cycle now) {
  in_own_mode([&]<class M>(M) { wake_in<M>(warp, now); });
}

template <class M>
void Sm::wake_in(Warp& warp, Cycle now) {
  if (warp.stream == nullptr) [[unlikely]]
    start(warp, now);
  Scheduler& scheduler = schedulers_[warp.scheduler];
  const Cycle due = prepare<M, false>(scheduler, warp, now, now_);
  if (due < kNever) scheduler.expect<M::kFew>(warp, due, M::kControlBits && due == now, now_);
}

/// Short waits of known length are passed at once, so that most instructions are queued once and wake ready.
template <class M, bool kFollowsRun>
Cycle Sm::prepare(Scheduler& scheduler, Warp& warp, Cycle from, Cycle next_pick) {
  Cycle at = from;
  const auto is_held_up = [&](Readiness until) __attribute__((always_inline)) {
    if (until.cycle() <= at) return false;
    book(warp, warp.reason, at);
    warp.reason = until.reason();
    at = until.cycle();
    if (at <= std::min(from + kLongestPassedWait, until_)) return false;
    warp.is_prepared = false;
    until.is_known() ? scheduler.sleep(warp, at) : void(warp.state = WarpState::blocked);
    return true;
  };
  // No stall is booked beyond the end of the window, where the run may stop.
  if (from > until_ && from > next_pick) [[unlikely]] {
    warp.is_prepared = false;
    scheduler.stall(warp, from);
    return kNever;
  }
  if constexpr (!kFollowsRun) {
    if (is_held_up(warp.hold)) return kNever;
    if (warp.next == nullptr) [[unlikely]] {
      drain(scheduler, warp, at, next_pick);
      return kNever;
    }
  }
  const IssuePlan& plan = *warp.plan;
  if (plan.code_line != warp.code_line) {
    warp.code_line = plan.code_line;
    if (is_held_up({instruction_cache_.fetch(plan.code_line, at), Stall::no_instruction})) return kNever;
  }
  if (M::kControlBits && !plan.may_wait) return at;
  if (is_held_up(sources_ready<M::kControlBits>(warp))) return kNever;
  if (plan.constant_line != IssuePlan::kNoLine && !std::exchange(warp.awaits_constant, false)) {
    warp.awaits_constant = is_held_up({constant_cache_.fetch(plan.constant_line, at), Stall::imc_miss});
    if (warp.awaits_constant) return kNever;
  }
  return at;
}

template <bool kControlBits>
Readiness Sm::sources_ready(const Warp& warp) const {
  const Instruction& instruction = *warp.next;
  const Readiness ready =
      kControlBits ? warp.counters.all_zero(warp.plan->wait_mask) : warp.scoreboard.sources_ready(instruction);
  if (!warp.plan->waits_for_more) [[likely]]
    return ready;
  if (instruction.operation == Operation::counter_wait) {
    return std::max(ready, warp.counters.at_most(instruction.control.wait_counter, instruction.control.wait_count));
  }
  return std::max(ready, {warp.block->unknown_copies > 0 ? kNever : warp.block->copies_done, Stall::long_scoreboard});
}

}  // namespace warpsim
