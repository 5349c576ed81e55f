#pragma once

#include <memory>
#include <vector>

#include "core/dependences.h"
#include "core/issue_plan.h"
#include "kernel/barriers.h"
#include "kernel/run_stream.h"

namespace warpsim {

struct Warp;

struct ResidentBlock {
  std::unique_ptr<BlockStream> stream;  ///< Null while the block slot is free.
  std::uint64_t index = 0;
  std::vector<int> slots;  ///< Of its warps.
  int unfinished = 0;
  BlockBarriers barriers;
  int unknown_copies = 0;  ///< Bulk and asynchronous copies whose time is not known yet.
  Cycle copies_done = 0;
};

enum class WarpState : std::uint8_t {
  absent,
  starting,  ///< Has its slot and is queued to begin.
  asleep,    ///< Queued to wake at a known time.
  blocked,   ///< Waits for the load-store unit or for other warps to say when.
  ready,     ///< From `ready_since` on, it waits for nothing but its gate and its turn.
  issuing,
};

/// One warp slot of an SM. What every issue touches comes first.
struct alignas(64) Warp {
  WarpStream* stream = nullptr;
  const Instruction* next = nullptr;  ///< Null once the warp has only to drain.
  const IssuePlan* plan = nullptr;    ///< Of `next`.
  Cycle booked = 0;                   ///< Its cycles before this one have a stall reason.
  Readiness hold;                     ///< A branch, barrier, fence or sleep keeps it from going on until then.
  Cycle ready_since = 0;
  Cycle throttled = 0;      ///< Its scheduler has the rest of the cycles that its gate has been closed since then.
  Cycle frozen_before = 0;  ///< The scheduler's running total at that moment.
  std::uint32_t instruction = 0;  ///< The index that its stalls are booked to.
  std::uint32_t code_line = 0;    ///< The instruction-cache line that it has fetched.
  int next_in_queue = 0;
  int rank = 0;
  int slot = 0;
  std::uint8_t scheduler = 0;
  std::uint8_t gate = 0;  ///< The plan's, one load nearer.
  WarpState state = WarpState::absent;
  Stall reason = Stall::wait;    ///< Of its latest wait, which is not booked yet.
  ArithmeticRun run;             ///< What is left of it, from `next` on.
  bool is_prepared = false;      ///< It will join the ready sets when it wakes.
  bool counts_down = false;      ///< Its wait until `ready_since` is a stall count, which a freeze lengthens.
  bool awaits_constant = false;  ///< It takes the constant when it arrives, even if another miss has evicted the line.

  int unknown_accesses = 0;
  int index_in_block = 0;
  Cycle drained = 0;  ///< When everything of known time that it has issued is over.
  DependenceCounters counters;
  Scoreboard scoreboard;

  ResidentBlock* block = nullptr;
  Cycle started = 0;
};

}  // namespace warpsim
