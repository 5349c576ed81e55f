// Instructions that leave a scheduler's own pipes: memory accesses, barriers and special registers.
#include "core/sm.h"

namespace warpsim {

namespace {

LaneMask lanes_at(const LaneAddresses& addresses, Address address) {
  Address differences = 0;
  for (const Address other : addresses) differences |= other ^ address;
  if (differences == 0) return kAllLanes;
  LaneMask lanes = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) lanes |= LaneMask{addresses[lane] == address} << lane;
  return lanes;
}

}  // namespace

void Sm::execute_other(Warp& warp, const Instruction& instruction) {
  if (uses_load_store_unit(instruction)) return access_memory(warp, instruction);
  Cycle latency = 1;
  switch (instruction.operation) {
    case Operation::load:
      return load_constant(warp, instruction);
    case Operation::special:
      latency = spec_.special_latency;
      break;
    case Operation::barrier:
      if (step_.enabled != 0 && step_.barrier.arrives) arrive_at_barrier(warp);
      break;
    case Operation::counter_wait:
      if (instruction.control.wait_count > 0) keep_counter_history();
      break;
    case Operation::sleep:
      if (step_.enabled != 0) {
        warp.hold = {now_ + std::llround(step_.amount * 1e-9 * setup_.device.clock), Stall::sleeping};
      }
      break;
    default:
      break;
  }
  const Readiness done(now_ + latency, Stall::short_scoreboard);
  produce(warp, instruction, done, done);
}

void Sm::keep_counter_history() {
  if (std::exchange(keeps_counter_history_, true)) return;
  for (Warp& warp : warps_) warp.counters.keep_history();
}

WARPSIM_HOT [[gnu::flatten]] void Sm::load_constant(Warp& warp, const Instruction& instruction) {
  // The cache broadcasts one address at a time.
  Cycle ready = now_;
  Cycle turns = 0;
  for (LaneMask waiting = step_.enabled; waiting != 0; ++turns) {
    const Address address = step_.addresses[std::countr_zero(waiting)];
    waiting &= ~lanes_at(step_.addresses, address);
    ready = std::max(ready, constant_cache_.fetch(
                                FetchCache::line_of(spec_.constant_cache, static_cast<std::uint32_t>(address)), now_));
  }
  constant_port_.reserve(to_ticks(now_), turns * duration_ticks(spec_.constant_cache.interval));
  ready = std::max(ready, to_cycle(constant_port_.free_at() - duration_ticks(spec_.constant_cache.interval)));
  ready = std::max(ready, now_ + (turns - 1) * spec_.load_store.round_latency);
  const Readiness done(ready + std::max(1, spec_.constant_cache.latency), Stall::short_scoreboard);
  produce(warp, instruction, done, done);
}

WARPSIM_HOT void Sm::access_memory(Warp& warp, const Instruction& instruction) {
  if (instruction.operation == Operation::async_commit) keep_counter_history();
  const LoadStoreUnit::Report report = memory_.submit(instruction, step_, warp.slot, warp.scheduler, now_);
  if (const Cycle room = memory_.room_at(warp.scheduler); room > now_) {
    Scheduler& scheduler = schedulers_[warp.scheduler];
    has_few_warps_ ? scheduler.close_gate<true>(kMemoryGate, now_, room)
                   : scheduler.close_gate<false>(kMemoryGate, now_, room);
  }

  const bool is_fence = instruction.operation == Operation::fence;
  const bool is_copy = instruction.operation == Operation::async_copy || instruction.operation == Operation::bulk_copy;
  const Stall reason = is_fence                     ? Stall::membar
                       : stays_on_chip(instruction) ? Stall::short_scoreboard
                                                    : Stall::long_scoreboard;
  const auto readiness = [&](Cycle cycle, Cycle extra) {
    return cycle < kNever ? Readiness(cycle + extra, reason) : Readiness::awaiting(report.ticket, reason);
  };
  const Readiness done = readiness(report.done, 0);
  produce(warp, instruction, done, readiness(report.served, spec_.load_store.source_latency));
  // A scoreboard has no name for a group of copies, so those use a counter even without control bits.
  const bool counts_group = !use_control_bits_ && instruction.operation == Operation::async_commit;
  const std::uint8_t group_counter = instruction.control.write_counter % ControlBits::kNoCounter;
  if (counts_group) warp.counters.add(group_counter, done);
  if (is_fence) warp.hold = done;
  if (done.is_known()) {
    if (is_copy) warp.block->copies_done = std::max(warp.block->copies_done, report.done);
    return;
  }

  if (static_cast<std::size_t>(report.ticket) >= pending_.size()) pending_.resize(report.ticket + 1);
  PendingAccess& pending = pending_[report.ticket] = {.warp = &warp, .reason = reason};
  pending.holds_warp = is_fence;
  pending.is_copy = is_copy;
  if (use_control_bits_) {
    pending.write_counter = instruction.control.write_counter;
    pending.read_counter = instruction.control.read_counter;
  } else {
    std::copy_n(instruction.writes.begin(), instruction.write_count, pending.writes.begin());
    if (counts_group) pending.write_counter = group_counter;
  }
  ++warp.unknown_accesses;
  warp.block->unknown_copies += is_copy ? 1 : 0;
}

WARPSIM_HOT void Sm::take_replies() {
  now_ = std::max(now_, std::exchange(replies_at_, kNever));
  alone_until_ = kNever;  // no scheduler has gone beyond the window's start
  for (const LoadStoreUnit::Report& report : memory_.update(now_)) {
    const PendingAccess& pending = pending_[report.ticket];
    Warp& warp = *pending.warp;
    const Readiness awaited = Readiness::awaiting(report.ticket, pending.reason);
    if (report.served < kNever) {
      warp.counters.resolve(pending.read_counter, awaited,
                            {report.served + spec_.load_store.source_latency, pending.reason});
    }
    if (report.done < kNever) {
      const Readiness done(report.done, pending.reason);
      warp.counters.resolve(pending.write_counter, awaited, done);
      warp.scoreboard.resolve(pending.writes, awaited, done);
      warp.drained = std::max(warp.drained, report.done);
      --warp.unknown_accesses;
      if (pending.holds_warp) warp.hold = done;
      ResidentBlock& block = *warp.block;
      if (pending.is_copy) {
        block.copies_done = std::max(block.copies_done, report.done);
        if (--block.unknown_copies == 0) {
          for (const int slot : block.slots) unblock(warps_[slot]);
        }
      }
    }
    unblock(warp);
  }
  for (int index = 0; index < static_cast<int>(schedulers_.size()); ++index) {
    Scheduler& scheduler = schedulers_[index];
    if (scheduler.gate(kMemoryGate).opens_at() >= kNever) scheduler.set_opening(kMemoryGate, memory_.room_at(index));
    reschedule(index, now_);
  }
}

void Sm::unblock(Warp& warp) {
  if (warp.state == WarpState::blocked) wake(warp, std::max(now_, warp.booked));
}

void Sm::arrive_at_barrier(Warp& warp) {
  if (!std::exchange(has_barriers_, true)) limit_lead();
  const Cycle counted = to_cycle(barrier_unit_.reserve(to_ticks(now_), duration_ticks(spec_.barrier_interval)));
  BarrierArrival arrival = step_.barrier;
  if (setup_.options.no_barrier_waits) arrival.waits = false;
  if (arrival.waits) warp.hold = {kNever, Stall::barrier};
  ResidentBlock& block = *warp.block;
  block.barriers.arrive(warp.index_in_block, arrival,
                        [&](int waiter) { release_from_barrier(warps_[block.slots[waiter]], counted); });
}

void Sm::release_from_barrier(Warp& warp, Cycle when) {
  warp.hold = {std::max(when, now_) + std::max(1, spec_.barrier_latency), Stall::barrier};
  if (warp.state != WarpState::blocked) return;
  schedulers_[warp.scheduler].sleep(warp, std::max(warp.hold.cycle(), warp.booked));
  reschedule(warp.scheduler, now_ + 1);
}

}  // namespace warpsim
