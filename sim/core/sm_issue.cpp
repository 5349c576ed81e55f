// The path that every instruction takes through an SM: waking, waiting, being picked and issuing.
#include <utility>

#include "core/sm.h"

namespace warpsim {
namespace {

/// A taken branch's latency includes this much of its stall count, which is what compilers give nearly every branch.
constexpr int kUsualBranchStall = 5;

/// Machine instructions are 16 bytes apart, or 8 with a gap for control words before compute capability 7.0.
bool needs_resolving(const Instruction& from, const Instruction* to) {
  return to == nullptr || from.reconverges || to->pc <= from.pc || to->pc > from.pc + 16;
}

}  // namespace

void Sm::run_schedulers() {
  const std::size_t count = schedulers_.size();
  Cycle* const next_step = next_step_.data();
  for (;;) {
    Cycle next = next_step[0];
    for (std::size_t i = 1; i < count; ++i) next = std::min(next, next_step[i]);
    if (next >= until_) break;
    now_ = next;
    // Schedulers that share their pipes take turns at having the first pick.
    std::size_t index = first_scheduler_;
    for (std::size_t left = count; left > 0; --left) {
      if (next_step[index] <= next) {
        Scheduler& scheduler = schedulers_[index];
        step(scheduler);
        next_step[index] = scheduler.next_event(next + 1);
      }
      if (++index == count) index = 0;
    }
  }
  now_ = until_;
}

inline void Sm::step(Scheduler& scheduler) {
  scheduler.wake_due(now_, warps_.data(), [this](Warp& warp, Cycle due) { wake(warp, due); });
  Warp* warp = scheduler.pick(now_);
  if (warp == nullptr) return;
  if (spec_.shared_pipes && warp->gate < kPipeCount) first_scheduler_ = (warp->scheduler + 1) % schedulers_.size();
  issue(scheduler, *warp);
}

[[gnu::always_inline]] inline void Sm::issue(Scheduler& scheduler, Warp& warp) {
  if (now_ > warp.booked) book_time_ready(warp, now_);
  scheduler.take(warp);
  scheduler.rest_until(now_ + spec_.issue_interval);
  ++scheduler.issue_slots;
  const ControlBits control = warp.next->control;
  const Cycle frozen_earlier = scheduler.frozen_cycles();
  execute(scheduler, warp);

  Cycle delay = 1;
  if (use_control_bits_) {
    delay = std::max<Cycle>(control.stall, control.yield ? 2 : 1);
    if (delay > 1) delay += scheduler.frozen_cycles() - frozen_earlier;
  } else {
    // Each further instruction of the same cycle is booked one of the warp's following cycles.
    for (; delay < spec_.issue_width && warp.next != nullptr; ++delay) {
      if (std::max(warp.hold, sources_ready(warp)).cycle() > now_) break;
      if (scheduler.gates[gate_of(*warp.next)]->opens_at() > now_) break;
      execute(scheduler, warp);
    }
  }
  if (delay == 1) return advance(warp, now_ + 1);
  warp.reason = Stall::wait;
  scheduler.delay(warp, now_, now_ + delay);
}

[[gnu::always_inline]] inline void Sm::execute(Scheduler& scheduler, Warp& warp) {
  const Instruction& instruction = *warp.next;
  const Instruction* next = warp.stream->issue(now_, step_);
  book(warp, Stall::selected, warp.booked + 1);
  ++totals_.warp_instructions;
  totals_.thread_instructions += std::popcount(step_.active);
  if (instruction.operation != Operation::arithmetic) {
    execute_other(warp, instruction);
  } else {
    execute_arithmetic(scheduler, warp, instruction);
    if (instruction.pipe == Pipe::branch && (setup_.launch.architecture == 0 || needs_resolving(instruction, next))) {
      const Cycle resolving = setup_.pipes[static_cast<int>(Pipe::branch)].latency * instruction.passes / 2;
      const Cycle stalled = use_control_bits_ ? std::max(0, instruction.control.stall - kUsualBranchStall) : 0;
      warp.hold = {now_ + stalled + resolving, Stall::branch_resolving};
    }
  }
  set_next(warp, next);
}

[[gnu::always_inline]] inline void Sm::execute_arithmetic(Scheduler& scheduler, Warp& warp,
                                                          const Instruction& instruction) {
  const PipeTiming& pipe = setup_.pipes[static_cast<int>(instruction.pipe)];
  Gate& gate = *scheduler.gates[pipe.gate];
  const Cycle start = to_cycle(gate.unit.reserve(to_ticks(now_), instruction.passes * pipe.half_pass));
  gate.close(now_ + 1, to_cycle(gate.unit.free_at() - pipe.queue));
  const Readiness result(start + pipe.latency, pipe.dependence);
  if (!use_control_bits_) {
    if (instruction.write_count != 0) produce(warp, instruction, result, {});
    return;
  }
  if ((instruction.control.write_counter & instruction.control.read_counter) != ControlBits::kNoCounter) {
    const Cycle further_passes = to_cycle(std::max(0, instruction.passes - 2) * pipe.half_pass);
    produce(warp, instruction, {result.cycle() + further_passes, Stall::short_scoreboard},
            {start + std::min(pipe.latency, spec_.load_store.source_latency), Stall::short_scoreboard});
  }
  if (pipe.queued) return;
  const int conflict = scheduler.register_ports.read(instruction, warp.slot, now_);
  if (conflict > 0) scheduler.freeze(now_, conflict);
}

void Sm::set_next(Warp& warp, const Instruction* next) {
  warp.next = next;
  if (next == nullptr) return;
  warp.instruction = next->index;
  if (next->index >= instructions_seen_) [[unlikely]] {
    instructions_seen_ = next->index + 1;
    use_stall_table(*stall_table_);
  }
}

void Sm::wake(Warp& warp, Cycle now) {
  if (warp.stream == nullptr) [[unlikely]]
    return start(warp, now);
  book(warp, warp.reason, now);
  advance(warp, now);
}

void Sm::advance(Warp& warp, Cycle now) {
  if (warp.hold.cycle() > now) return wait(warp, warp.hold, now);
  const Instruction* next = warp.next;
  if (next == nullptr) [[unlikely]] {
    const Cycle drained = warp.unknown_accesses > 0 ? kNever : warp.drained;
    return drained > now ? wait(warp, {drained, Stall::drain}, now) : retire(warp, now);
  }
  if (const std::uint32_t line = instruction_cache_.line_of(next->pc); line != warp.code_line) {
    warp.code_line = line;
    const Cycle fetched = instruction_cache_.fetch(line, now);
    if (fetched > now) return wait(warp, {fetched, Stall::no_instruction}, now);
  }
  if (const Readiness sources = sources_ready(warp); sources.cycle() > now) return wait(warp, sources, now);
  if (next->constant_operand != Instruction::kNoConstant && !std::exchange(warp.awaits_constant, false)) {
    const Cycle fetched = constant_cache_.fetch(constant_cache_.line_of(next->constant_operand), now);
    warp.awaits_constant = fetched > now;
    if (warp.awaits_constant) return wait(warp, {fetched, Stall::imc_miss}, now);
  }
  schedulers_[warp.scheduler].make_ready(warp, gate_of(*next), now);
}

[[gnu::always_inline]] inline Readiness Sm::sources_ready(const Warp& warp) const {
  const Instruction& instruction = *warp.next;
  const ControlBits& control = instruction.control;
  Readiness ready =
      use_control_bits_ ? warp.counters.all_zero(control.wait_mask) : warp.scoreboard.sources_ready(instruction);
  if (instruction.operation == Operation::counter_wait) [[unlikely]] {
    ready = std::max(ready, warp.counters.at_most(control.wait_counter, control.wait_count));
  } else if (instruction.awaits_copies) [[unlikely]] {
    const Cycle copied = warp.block->unknown_copies > 0 ? kNever : warp.block->copies_done;
    ready = std::max(ready, {copied, Stall::long_scoreboard});
  }
  return ready;
}

inline int Sm::gate_of(const Instruction& instruction) const {
  if (instruction.operation != Operation::arithmetic)
    return uses_load_store_unit(instruction) ? kMemoryGate : kOpenGate;
  const PipeTiming& pipe = setup_.pipes[static_cast<int>(instruction.pipe)];
  if (!pipe.exists) [[unlikely]]
    refuse_pipe(setup_.device, instruction.pipe);
  return pipe.gate;
}

inline void Sm::wait(Warp& warp, Readiness until, Cycle now) {
  warp.reason = until.reason();
  if (!until.is_known()) {
    warp.state = WarpState::blocked;
  } else if (use_control_bits_) {
    schedulers_[warp.scheduler].sleep(warp, until.cycle());
  } else {
    schedulers_[warp.scheduler].delay(warp, now, until.cycle());  // nothing freezes, so the quicker queue will do
  }
}

void Sm::book_time_ready(Warp& warp, Cycle until) {
  const Scheduler& scheduler = schedulers_[warp.scheduler];
  const Instruction& instruction = *warp.next;
  const auto book_part = [&](Stall reason, Cycle cycles) {
    book(warp, reason, std::clamp(warp.booked + cycles, warp.booked, until));
  };
  const Stall throttle = warp.gate < kPipeCount       ? setup_.pipes[static_cast<int>(instruction.pipe)].throttle
                         : stays_on_chip(instruction) ? Stall::mio_throttle
                                                      : Stall::lg_throttle;
  book_part(throttle, scheduler.gates[warp.gate]->closed_before(until) - warp.gate_closed_before);
  if (scheduler.frozen_cycles() != warp.frozen_before) {
    book_part(Stall::dispatch_stall, scheduler.frozen_before(until) - warp.frozen_before);
  }
  book(warp, Stall::not_selected, until);
}

}  // namespace warpsim
