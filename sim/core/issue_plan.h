#pragma once

#include <deque>
#include <vector>

#include "core/pipes.h"
#include "core/register_ports.h"

namespace warpsim {

struct SmSetup;

/// What issuing one instruction takes on one device, worked out when a warp first comes to it.
struct alignas(64) IssuePlan {
  static constexpr std::uint32_t kNoLine = ~0U;

  /// Throws Unsupported if the device lacks the instruction's pipe.
  IssuePlan(const Instruction& instruction, const SmSetup& setup);

  Tick duration = 0;  ///< In its pipe.
  Tick queue = 0;     ///< How far the pipe's backlog can grow before its gate closes.
  std::uint32_t code_line = 0;
  std::uint32_t constant_line = kNoLine;
  std::int32_t latency = 0;    ///< Of its result.
  std::int32_t resolving = 0;  ///< How long it holds the warp if it jumps; 0 unless it is a branch.
  std::uint8_t gate = 0;
  std::uint8_t delay = 1;  ///< Until the warp's next issue, by its stall count.
  std::uint8_t wait_mask = 0;
  Stall throttle = Stall::math_pipe_throttle;
  Stall dependence = Stall::wait;
  bool is_arithmetic = false;
  bool is_private = false;       ///< It uses nothing that the SM's schedulers share.
  bool is_tracked = false;       ///< Arithmetic whose result a counter or the scoreboard has to know of.
  bool uses_only_banks = false;  ///< A load, store or atomic in shared memory.
  bool reads_banks = false;
  bool waits_for_more = false;  ///< Than its operands: for part of a counter, or for its block's copies.
  bool may_wait = true;         ///< For anything but its code and its turn.
  RegisterPorts::Reads reads;
};

/// One host thread's tables, by instruction index. Sums of stalls do not depend on their order, and a plan never
/// changes or moves, so an SM can use one thread's tables in one window and another's in the next.
struct InstructionTables {
  std::vector<StallCycles> stalls;
  std::vector<const IssuePlan*> plans;  ///< Null until needed.
  std::deque<IssuePlan> plan_storage;
};

}  // namespace warpsim
