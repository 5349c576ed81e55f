// The path that every instruction takes through an SM: waking, waiting, being picked and issuing.
#include <utility>

#include "core/sm.h"
#include "support/host_tuning.h"

namespace warpsim {
namespace {

/// Machine instructions are 16 bytes apart, or 8 with a gap for control words before compute capability 7.0.
bool needs_resolving(const Instruction& from, const Instruction* to) {
  return to == nullptr || from.reconverges || to->pc <= from.pc || to->pc > from.pc + 16;
}

}  // namespace

WARPSIM_HOT void Sm::run_schedulers() {
  const std::size_t count = schedulers_.size();
  Cycle* const next_step = next_step_.data();
  for (;;) {
    Cycle earliest = kNever;
    Cycle runner_up = kNever;
    std::size_t chosen = 0;
    // Schedulers that share their pipes take turns at having the first pick.
    for (std::size_t left = count, index = first_scheduler_; left > 0; --left) {
      const Cycle step = next_step[index];
      runner_up = std::min(runner_up, std::max(earliest, step));
      chosen = step < earliest ? index : chosen;
      earliest = std::min(earliest, step);
      index = index + 1 == count ? 0 : index + 1;
    }
    if (earliest >= until_) break;
    alone_until_ = std::max(earliest + 1, runner_up);
    horizon_ = std::min(until_, std::max(earliest + 1, runner_up + lead_));
    Scheduler& scheduler = schedulers_[chosen];
    next_step[chosen] =
        use_control_bits_ ? run_scheduler<true>(scheduler, earliest) : run_scheduler<false>(scheduler, earliest);
  }
  now_ = until_;
}

template <bool kControlBits>
Cycle Sm::run_scheduler(Scheduler& scheduler, Cycle now) {
  for (Warp* warp = std::exchange(scheduler.picked, nullptr);; warp = nullptr) {
    now_ = now;
    Cycle reopens = kNever;
    if (warp == nullptr) {
      const auto wake_one = [&](Warp& woken, Cycle due) {
        woken.is_prepared ? scheduler.make_ready(woken, due) : wake(woken, due);
      };
      // A long wait may be that of a warp that starts or ends.
      if (scheduler.next_wake() <= now && !scheduler.wake_due(now, now < alone_until_, warps_.data(), wake_one)) break;
      warp = scheduler.pick(now, reopens);
    }
    if (warp == nullptr) {
      now = std::max(now + 1, std::min(reopens, scheduler.next_wake()));
    } else if (!warp->plan->is_private && now >= alone_until_) {
      scheduler.picked = warp;
      break;
    } else {
      issue<kControlBits>(scheduler, *warp, now);
      now = scheduler.next_chance();
    }
    if (now >= horizon_) return scheduler.next_event(now);
  }
  scheduler.rest_until(now);
  return now;
}

template <bool kControlBits>
void Sm::issue(Scheduler& scheduler, Warp& warp, Cycle now) {
  book_time_ready(scheduler, warp, now);
  scheduler.take(warp, now + issue_interval_);
  Cycle delay = warp.plan->delay;
  const int conflict = execute<kControlBits>(scheduler, warp, now);
  if constexpr (kControlBits) {
    if (conflict > 0) {
      scheduler.freeze(now, conflict);
      if (delay > 1) delay += conflict;
    }
  } else {
    // Each further instruction of the same cycle is booked one of the warp's following cycles.
    for (; delay < spec_.issue_width && warp.next != nullptr; ++delay) {
      if (std::max(warp.hold, sources_ready<false>(warp)).cycle() > now) break;
      if (scheduler.gates[warp.gate].opens_at() > now) break;
      execute<false>(scheduler, warp, now);
    }
  }
  warp.reason = Stall::wait;
  prepare<kControlBits>(scheduler, warp, now + delay, now + 1);
}

template <bool kControlBits>
int Sm::execute(Scheduler& scheduler, Warp& warp, Cycle now) {
  const Instruction& instruction = *warp.next;
  const IssuePlan& plan = *warp.plan;
  const Instruction* next = warp.stream->issue(now, step_);
  book(warp, Stall::selected, warp.booked + 1);
  ++totals_.warp_instructions;
  totals_.thread_instructions += std::popcount(step_.active);
  int conflict = 0;
  if (!plan.is_arithmetic) {
    execute_other(warp, instruction);
  } else {
    Gate& gate = scheduler.gates[warp.gate];
    const Cycle start = to_cycle(gate.unit.reserve(to_ticks(now), plan.duration));
    gate.close(now + 1, to_cycle(gate.unit.free_at() - plan.queue));
    if (plan.is_tracked) {
      const Readiness result(start + plan.latency, plan.dependence);
      const Cycle sources_free = start + std::min(plan.latency, spec_.load_store.source_latency);
      produce<kControlBits>(warp, instruction, result, {sources_free, plan.dependence});
    }
    if (kControlBits && plan.reads_banks) conflict = scheduler.register_ports.read(plan.reads, warp.slot, now);
    if (!plan.is_private) [[unlikely]] {
      for (Scheduler& other : schedulers_) other.gates[warp.gate] = gate;
      first_scheduler_ = (warp.scheduler + 1) % schedulers_.size();
    }
    if (plan.resolving != 0 && (setup_.launch.architecture == 0 || needs_resolving(instruction, next))) {
      warp.hold = {now + plan.resolving, Stall::branch_resolving};
    }
  }
  set_next(warp, next);
  return conflict;
}

void Sm::plan_next(Warp& warp) {
  const std::uint32_t index = warp.instruction;
  instructions_seen_ = std::max(instructions_seen_, index + 1);
  use_tables(*tables_);
  if (plans_[index] == nullptr) plans_[index] = &tables_->plan_storage.emplace_back(*warp.next, setup_);
  warp.plan = plans_[index];
}

void Sm::wake(Warp& warp, Cycle now) {
  if (warp.stream == nullptr) [[unlikely]]
    start(warp, now);
  Scheduler& scheduler = schedulers_[warp.scheduler];
  use_control_bits_ ? prepare<true>(scheduler, warp, now, now_) : prepare<false>(scheduler, warp, now, now_);
}

/// Short waits of known length are passed at once, so that most instructions are queued once and wake ready.
template <bool kControlBits>
void Sm::prepare(Scheduler& scheduler, Warp& warp, Cycle from, Cycle next_pick) {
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
    return scheduler.stall(warp, from);
  }
  if (is_held_up(warp.hold)) return;
  if (warp.next == nullptr) [[unlikely]]
    return drain(scheduler, warp, at, next_pick);
  const IssuePlan& plan = *warp.plan;
  if (plan.code_line != warp.code_line) {
    warp.code_line = plan.code_line;
    if (is_held_up({instruction_cache_.fetch(plan.code_line, at), Stall::no_instruction})) return;
  }
  if (is_held_up(sources_ready<kControlBits>(warp))) return;
  if (plan.constant_line != IssuePlan::kNoLine && !std::exchange(warp.awaits_constant, false)) {
    warp.awaits_constant = is_held_up({constant_cache_.fetch(plan.constant_line, at), Stall::imc_miss});
    if (warp.awaits_constant) return;
  }
  if (at <= next_pick) return scheduler.make_ready(warp, at);
  warp.is_prepared = true;
  kControlBits&& at == from ? scheduler.stall(warp, at) : scheduler.sleep(warp, at);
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
