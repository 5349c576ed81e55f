#include "core/issue_plan.h"

#include "core/fetch_cache.h"
#include "core/gate.h"
#include "core/sm_setup.h"

namespace warpsim {
namespace {

/// A taken branch's latency includes this much of its stall count, which is what compilers give nearly every branch.
constexpr int kUsualBranchStall = 5;

void plan_arithmetic(const Instruction& instruction, const SmSetup& setup, IssuePlan& plan) {
  const PipeTiming& pipe = setup.pipes[static_cast<int>(instruction.pipe)];
  if (!pipe.exists) refuse_pipe(setup.device, instruction.pipe);
  const ControlBits& control = instruction.control;
  plan.duration = instruction.passes * pipe.half_pass;
  plan.queue = pipe.queue;
  plan.latency = pipe.latency;
  plan.gate = pipe.gate;
  plan.throttle = pipe.throttle;
  plan.dependence = pipe.dependence;
  plan.is_tracked = instruction.write_count != 0;
  if (instruction.pipe == Pipe::branch) plan.resolving = std::max(1, pipe.latency * instruction.passes / 2);
  if (!setup.use_control_bits) return;

  plan.latency += static_cast<std::int32_t>(to_cycle(std::max(0, instruction.passes - 2) * pipe.half_pass));
  plan.dependence = Stall::short_scoreboard;
  plan.is_tracked = (control.write_counter & control.read_counter) != ControlBits::kNoCounter;
  if (instruction.pipe == Pipe::branch) plan.resolving += std::max(0, control.stall - kUsualBranchStall);
  if (!pipe.queued) plan.reads = RegisterPorts::Reads(instruction, setup.device.sm.register_banks);
  plan.reads_banks = !plan.reads.empty();
}

}  // namespace

IssuePlan::IssuePlan(const Instruction& instruction, const SmSetup& setup)
    : code_line(FetchCache::line_of(setup.device.sm.instruction_cache, instruction.pc)),
      is_arithmetic(instruction.operation == Operation::arithmetic),
      waits_for_more(instruction.operation == Operation::counter_wait || instruction.awaits_copies) {
  if (instruction.constant_operand != Instruction::kNoConstant) {
    constant_line = FetchCache::line_of(setup.device.sm.constant_cache, instruction.constant_operand);
  }
  if (setup.use_control_bits) {
    delay = std::max<std::uint8_t>(instruction.control.stall, instruction.control.yield ? 2 : 1);
    wait_mask = instruction.control.wait_mask;
    may_wait = wait_mask != 0 || waits_for_more || constant_line != kNoLine;
  }
  if (is_arithmetic) {
    is_private = !setup.device.sm.shared_pipes;
    plan_arithmetic(instruction, setup, *this);
    return;
  }
  const bool uses_unit = uses_load_store_unit(instruction);
  is_private = !uses_unit && instruction.operation != Operation::barrier && instruction.space == Space::none;
  const Operation operation = instruction.operation;
  uses_only_banks = instruction.space == Space::shared &&
                    (operation == Operation::load || operation == Operation::store || operation == Operation::atomic);
  gate = uses_unit ? kMemoryGate : kOpenGate;
  throttle = stays_on_chip(instruction) ? Stall::mio_throttle : Stall::lg_throttle;
}

}  // namespace warpsim
