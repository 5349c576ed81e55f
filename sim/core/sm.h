#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "core/fetch_cache.h"
#include "core/scheduler.h"
#include "core/sm_setup.h"
#include "core/step_order.h"
#include "support/host_tuning.h"

namespace warpsim {

/// One streaming multiprocessor running one kernel. It goes from event to event: a stalled warp costs nothing until it
/// wakes, and its stall is booked as one interval. A scheduler runs ahead of the others for as long as it needs nothing
/// that they share.
class Sm {
 public:
  struct Totals {
    std::int64_t warp_instructions = 0;
    std::int64_t thread_instructions = 0;
    std::int64_t warp_cycles = 0;
    std::int64_t active_cycles = 0;
    std::int64_t blocks_started = 0;
    std::int64_t blocks_finished = 0;
    int resident_warps = 0;
    int peak_blocks = 0;
    int peak_warps = 0;
    Cycle last_active = 0;  ///< When its last warp so far ended.
  };

  Sm(const SmSetup& setup, int index, int id);

  /// Gives it a block whose first warp starts at `start`, which is not before the end of the last `run`.
  void admit(Kernel& kernel, std::uint64_t block, Cycle start);

  /// Simulates up to `until`. With `stop_for_refill`, stops sooner if a block could be replaced sooner.
  /// What a warp throws is kept in `failure()`.
  void run(Cycle until, bool stop_for_refill, InstructionTables& tables);
  /// The partitions have answered requests that left before `window_end`.
  void notify_replies(Cycle window_end) { replies_at_ = window_end; }
  /// Books the time of the warps that are still resident when a run is cut short at `end`.
  void abandon(Cycle end, InstructionTables& tables);

  /// The next cycle at which it has something to do or a request to hand over; kNever if none.
  [[nodiscard]] Cycle next_event() const;
  /// When each block slot freed since the last call can be filled again.
  [[nodiscard]] std::vector<Cycle>& vacancies() { return vacancies_; }
  [[nodiscard]] const std::exception_ptr& failure() const { return failure_; }
  [[nodiscard]] Cycle now() const { return now_; }

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] const std::vector<Warp>& warps() const { return warps_; }
  [[nodiscard]] const std::vector<Scheduler>& schedulers() const { return schedulers_; }
  [[nodiscard]] LoadStoreUnit& memory() { return memory_; }
  [[nodiscard]] const LoadStoreUnit& memory() const { return memory_; }
  [[nodiscard]] const std::vector<TimelineSpan>& timeline() const { return timeline_; }
  [[nodiscard]] bool timeline_truncated() const { return timeline_truncated_; }

 private:
  /// What to do when the load-store unit reports on a ticket.
  struct PendingAccess {
    Warp* warp = nullptr;
    Scoreboard::Writes writes;
    Stall reason = Stall::long_scoreboard;
    std::uint8_t write_counter = ControlBits::kNoCounter;
    std::uint8_t read_counter = ControlBits::kNoCounter;
    bool holds_warp = false;
    bool is_copy = false;
  };

  /// Waits up to this long are passed when an instruction is prepared, and not by waking the warp for each.
  static constexpr Cycle kLongestPassedWait = 40;

  /// The path that every instruction takes is compiled for each of these.
  template <bool kUsesControlBits, bool kHasFewWarps>
  struct Mode {
    static constexpr bool kControlBits = kUsesControlBits;
    static constexpr bool kFew = kHasFewWarps;
  };
  /// Calls `action(mode)`.
  template <class Action>
  void in_own_mode(Action action) {
    if (has_few_warps_) return use_control_bits_ ? action(Mode<true, true>{}) : action(Mode<false, true>{});
    use_control_bits_ ? action(Mode<true, false>{}) : action(Mode<false, false>{});
  }

  // sm_issue.cpp: that path.
  void run_schedulers();
  template <class M>
  WARPSIM_HOT void run_schedulers_in();
  /// Returns when the scheduler next has something to do.
  template <class M>
  [[gnu::always_inline]] inline Cycle run_scheduler(Scheduler& scheduler, Cycle now);
  /// Issues from a picked warp, cycle after cycle for as long as the scheduler would stay with it. Returns the
  /// warp that it picks next, if that is known.
  template <class M>
  [[gnu::always_inline]] inline Warp* issue_from(Scheduler& scheduler, Warp& warp, Cycle now);
  /// kInRun: the instruction is one of the warp's `run`. Returns whether the warp issues in the next cycle too; if
  /// not, it may set the warp that does.
  template <class M, bool kInRun>
  [[gnu::always_inline]] inline bool issue(Scheduler& scheduler, Warp& warp, Cycle now, Warp*& following);
  /// Returns the cycles of register-bank conflict.
  template <class M, bool kInRun>
  [[gnu::always_inline]] inline int execute(Scheduler& scheduler, Warp& warp, Cycle now);
  template <class M>
  [[gnu::always_inline]] inline int execute_arithmetic(Scheduler& scheduler, Warp& warp, Cycle now);
  /// Has the warp, which is stalled for `warp.reason` until `from`, wait for all that its next instruction needs.
  /// Returns when that is over, if it is soon; kNever if the warp has been put to sleep, or has ended.
  /// kFollowsRun: it has just issued an instruction of a run, so it has neither ended nor been put on hold.
  template <class M, bool kFollowsRun>
  [[gnu::always_inline]] inline Cycle prepare(Scheduler& scheduler, Warp& warp, Cycle from, Cycle next_pick);
  template <bool kControlBits>
  [[gnu::always_inline]] inline Readiness sources_ready(const Warp& warp) const;
  void wake(Warp& warp, Cycle now);
  template <class M>
  WARPSIM_HOT void wake_in(Warp& warp, Cycle now);
  [[gnu::cold]] void plan_next(Warp& warp);

  // sm_memory.cpp: instructions that leave the scheduler's own pipes.
  void execute_other(Warp& warp, const Instruction& instruction);
  void keep_counter_history();
  void access_memory(Warp& warp, const Instruction& instruction);
  void load_constant(Warp& warp, const Instruction& instruction);
  void arrive_at_barrier(Warp& warp);
  void release_from_barrier(Warp& warp, Cycle when);
  void take_replies();
  void unblock(Warp& warp);

  // sm.cpp: blocks and warps coming and going.
  void start(Warp& warp, Cycle now);
  void drain(Scheduler& scheduler, Warp& warp, Cycle from, Cycle next_pick);
  void retire(Warp& warp, Cycle now);
  void leave(Warp& warp, Cycle now);
  void use_tables(InstructionTables& tables);
  void limit_lead();
  void prefetch_window();
  [[gnu::cold]] void record_span(const Warp& warp, Stall reason, Cycle from, Cycle until);
  [[gnu::cold]] void record_time_ready(const Warp& warp, Scheduler::Delays delays, Cycle until, Cycle issues);

  [[gnu::always_inline]] void book(Warp& warp, Stall reason, Cycle until) {
    stalls_[warp.instruction][static_cast<int>(reason)] += until - warp.booked;
    if (keeps_timeline_) [[unlikely]]
      record_span(warp, reason, warp.booked, until);
    warp.booked = until;
  }

  /// The wait that ended when the warp became ready, what has kept it from issuing since, and `issues` cycles.
  [[gnu::always_inline]] static std::array<std::pair<Stall, Cycle>, 5> split_time_ready(const Warp& warp,
                                                                                        Scheduler::Delays delays,
                                                                                        Cycle until, Cycle issues) {
    const Cycle unthrottled = until - warp.ready_since - delays.throttled;
    const Cycle frozen = std::min(delays.frozen, unthrottled);
    return {{{warp.reason, warp.ready_since - warp.booked},
             {warp.plan->throttle, delays.throttled},
             {Stall::dispatch_stall, frozen},
             {Stall::not_selected, unthrottled - frozen},
             {Stall::selected, issues}}};
  }
  [[gnu::always_inline]] void book_time_ready(Warp& warp, Scheduler::Delays delays, Cycle until, Cycle issues) {
    if (keeps_timeline_) [[unlikely]]
      record_time_ready(warp, delays, until, issues);
    StallCycles& row = stalls_[warp.instruction];
#pragma GCC unroll 5
    for (const auto& [reason, cycles] : split_time_ready(warp, delays, until, issues))
      row[static_cast<int>(reason)] += cycles;
    warp.booked = until + issues;
  }

  void set_next(Warp& warp, const Instruction* next) {
    warp.next = next;
    if (next != nullptr) set_plan(warp, next->index);
  }
  void set_plan(Warp& warp, std::uint32_t index) {
    warp.instruction = index;
    if (index >= instructions_seen_ || (warp.plan = plans_[index]) == nullptr) [[unlikely]]
      plan_next(warp);
    warp.gate = warp.plan->gate;
    prefetch_address(plans_[index + 1L]);
  }

  /// Tells the warp's later instructions when this one's result is ready.
  template <bool kControlBits>
  static void produce(Warp& warp, const Instruction& instruction, Readiness result, Readiness sources_free) {
    if constexpr (kControlBits) {
      warp.counters.add(instruction.control.write_counter, result);
      warp.counters.add(instruction.control.read_counter, sources_free);
    } else {
      warp.scoreboard.write(instruction, result);
    }
    if (result.is_known()) warp.drained = std::max(warp.drained, result.cycle());
  }
  void produce(Warp& warp, const Instruction& instruction, Readiness result, Readiness sources_free) const {
    use_control_bits_ ? produce<true>(warp, instruction, result, sources_free)
                      : produce<false>(warp, instruction, result, sources_free);
  }

  /// After something other than its own step has given a scheduler work.
  void reschedule(int scheduler, Cycle earliest) {
    const Scheduler& own = schedulers_[scheduler];
    const Cycle next = std::min(steps_.at(scheduler),
                                has_few_warps_ ? own.next_event<true>(earliest) : own.next_event<false>(earliest));
    steps_.set(scheduler, next);
    alone_until_ = std::min(alone_until_, std::max(next, now_ + 1));
    horizon_ = std::min(horizon_, alone_until_ + lead_);
  }

  const SmSetup& setup_;
  const SmSpec& spec_;
  Cycle now_ = 0;
  Cycle until_ = 0;
  Cycle alone_until_ = 0;  ///< The running scheduler is the earliest before this cycle.
  Cycle horizon_ = 0;      ///< Nothing that the others do can reach it before this one.
  Cycle lead_ = 0;         ///< The least time in which one scheduler's work can give another some.
  Cycle issue_interval_;
  StallCycles* stalls_ = nullptr;
  const IssuePlan** plans_ = nullptr;
  bool use_control_bits_;
  bool has_few_warps_ = false;
  bool keeps_timeline_;
  bool keeps_counter_history_ = false;
  bool stop_for_refill_ = false;
  bool has_barriers_ = false;
  std::uint32_t instructions_seen_ = 0;
  std::vector<Scheduler> schedulers_;
  StepOrder steps_;
  std::vector<Warp> warps_;
  Totals totals_;
  FetchCache instruction_cache_;
  FetchCache constant_cache_;
  Step step_;

  LoadStoreUnit memory_;
  std::vector<PendingAccess> pending_;  ///< By ticket.
  Cycle replies_at_ = kNever;
  Port constant_port_;
  Port barrier_unit_;
  Port warp_launcher_;

  int index_;
  int id_;
  std::vector<ResidentBlock> blocks_;
  std::vector<ResidentBlock*> free_blocks_;
  std::vector<std::uint64_t> free_slots_;  ///< A bit each.
  std::vector<Cycle> vacancies_;
  int resident_blocks_ = 0;
  Cycle active_since_ = 0;
  Cycle counted_until_ = 0;  ///< Active cycles before this are in the totals.
  InstructionTables* tables_ = nullptr;
  std::exception_ptr failure_;
  std::vector<TimelineSpan> timeline_;
  std::vector<std::size_t> last_span_;  ///< By warp slot.
  bool timeline_truncated_ = false;
};

}  // namespace warpsim
