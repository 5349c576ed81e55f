// Blocks and warps coming to an SM and leaving it.
#include "core/sm.h"

namespace warpsim {

Sm::Sm(const SmSetup& setup, int index, int id)
    : setup_(setup),
      spec_(setup.device.sm),
      issue_interval_(spec_.issue_interval),
      use_control_bits_(setup.use_control_bits),
      keeps_timeline_(setup.options.timeline && index < setup.options.timeline->sms),
      steps_(spec_.schedulers),
      instruction_cache_(spec_.instruction_cache),
      constant_cache_(spec_.constant_cache),
      memory_(setup.memory, index),
      index_(index),
      id_(id),
      blocks_(setup.blocks_per_sm) {
  // Blocks take the lowest free slots, so no slot above these is ever used.
  warps_.resize(std::size_t(setup.blocks_per_sm) * setup.launch.warps_per_block());
  free_slots_.resize(divide_up<std::size_t>(warps_.size(), 64), ~std::uint64_t{0});
  for (std::size_t slot = 0; slot < warps_.size(); ++slot) {
    warps_[slot].slot = static_cast<int>(slot);
    warps_[slot].scheduler = static_cast<std::uint8_t>(slot % spec_.schedulers);
  }
  schedulers_.reserve(spec_.schedulers);
  for (int i = 0; i < spec_.schedulers; ++i) {
    schedulers_.emplace_back(spec_, divide_up(static_cast<int>(warps_.size()), spec_.schedulers));
  }
  has_few_warps_ = schedulers_.front().has_few_warps();
  for (ResidentBlock& block : blocks_) free_blocks_.push_back(&block);
}

void Sm::admit(Kernel& kernel, std::uint64_t block_index, Cycle start) {
  ResidentBlock& block = *free_blocks_.back();
  free_blocks_.pop_back();
  const int warps = setup_.launch.warps_per_block();
  block.slots.clear();
  for (std::size_t word = 0; static_cast<int>(block.slots.size()) < warps;) {
    if (free_slots_[word] == 0) {
      ++word;
      continue;
    }
    block.slots.push_back(static_cast<int>(64 * word) + std::countr_zero(free_slots_[word]));
    free_slots_[word] &= free_slots_[word] - 1;
  }
  block.stream = kernel.start_block({block_index, index_, id_, block.slots.data()});
  block.index = block_index;
  block.unfinished = warps;
  block.barriers.reset(warps);
  ++totals_.blocks_started;
  totals_.peak_blocks = std::max(totals_.peak_blocks, ++resident_blocks_);

  const Tick interval = duration_ticks(setup_.device.launch.warp_interval);
  for (int i = 0; i < warps; ++i) {
    Warp& warp = warps_[block.slots[i]];
    warp.block = &block;
    warp.index_in_block = i;
    const Cycle begins = to_cycle(warp_launcher_.reserve(to_ticks(std::max(start, now_)), interval));
    warp.is_prepared = false;
    schedulers_[warp.scheduler].sleep_long(warp, begins);
    warp.state = WarpState::starting;
    reschedule(warp.scheduler, now_);
  }
}

void Sm::start(Warp& warp, Cycle now) {
  if (totals_.resident_warps++ == 0) active_since_ = std::max(now, totals_.last_active);
  active_since_ = std::min(active_since_, std::max(now, counted_until_));
  totals_.peak_warps = std::max(totals_.peak_warps, totals_.resident_warps);
  schedulers_[warp.scheduler].admit(warp);
  warp.state = WarpState::issuing;
  warp.stream = &warp.block->stream->warp(warp.index_in_block);
  warp.started = warp.booked = now;
  warp.instruction = 0;
  warp.code_line = ~0U;
  warp.hold = {};
  if (!use_control_bits_) warp.scoreboard.resize(setup_.launch.scoreboard_registers);
  set_next(warp, warp.stream->first());
  if (setup_.outgrows_host_cache) warp.stream->prefetch();
  if (auto* stream = dynamic_cast<RunStream*>(warp.stream)) stream->allow_runs(warp.run);
}

void Sm::drain(Scheduler& scheduler, Warp& warp, Cycle from, Cycle next_pick) {
  const Cycle drained = warp.unknown_accesses > 0 ? kNever : warp.drained;
  warp.is_prepared = false;
  // The end of a warp concerns its whole block, so it takes its turn among the schedulers.
  if (from > next_pick || now_ >= alone_until_) return scheduler.sleep_long(warp, from);
  book(warp, warp.reason, from);
  if (drained <= from) return retire(warp, from);
  warp.reason = Stall::drain;
  drained < kNever ? scheduler.sleep_long(warp, drained) : void(warp.state = WarpState::blocked);
}

void Sm::leave(Warp& warp, Cycle now) {
  warp.state = WarpState::absent;
  warp.stream = nullptr;
  totals_.warp_cycles += now - warp.started;
  totals_.last_active = std::max(totals_.last_active, now);
  if (--totals_.resident_warps > 0) return;
  totals_.active_cycles += totals_.last_active - active_since_;
  counted_until_ = totals_.last_active;
}

void Sm::retire(Warp& warp, Cycle now) {
  leave(warp, now);
  schedulers_[warp.scheduler].retire(warp);
  ResidentBlock& block = *warp.block;
  block.barriers.exit([&](int waiter) { release_from_barrier(warps_[block.slots[waiter]], now); });
  if (--block.unfinished > 0) return;

  block.stream.reset();
  for (const int slot : block.slots) free_slots_[slot / 64] |= std::uint64_t{1} << slot % 64;
  free_blocks_.push_back(&block);
  --resident_blocks_;
  ++totals_.blocks_finished;
  // Even a block that issues nothing takes a cycle, so that the cycle limit bounds any grid.
  const Cycle refill = std::max({totals_.last_active, now_, warp.started + 1}) + setup_.device.launch.refill_latency;
  vacancies_.push_back(refill);
  if (stop_for_refill_) until_ = std::min(until_, refill);
  horizon_ = std::min(horizon_, until_);
}

void Sm::limit_lead() {
  // The second instruction of a pair may use something shared, which is not known when the first is picked.
  const bool issues_pairs = spec_.issue_width > 1 && !use_control_bits_;
  lead_ = spec_.shared_pipes || issues_pairs ? 0 : until_ - now_;
  if (stop_for_refill_) lead_ = std::min<Cycle>(lead_, setup_.device.launch.refill_latency);
  if (has_barriers_) lead_ = std::min<Cycle>(lead_, spec_.barrier_latency);
  horizon_ = std::min(horizon_, alone_until_ + lead_);
}

void Sm::run(Cycle until, bool stop_for_refill, InstructionTables& tables) {
  until_ = until;
  stop_for_refill_ = stop_for_refill;
  limit_lead();
  use_tables(tables);
  if (setup_.outgrows_host_cache) prefetch_window();
  for (Scheduler& scheduler : schedulers_) scheduler.look_ahead(until);
  try {
    if (replies_at_ < kNever) take_replies();
    run_schedulers();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

/// Each round asks for what the lines of the round before point to.
void Sm::prefetch_window() {
  const bool has_replies = replies_at_ < kNever;
  prefetch_object(*this);
  prefetch_elements(schedulers_);
  steps_.prefetch();
  instruction_cache_.prefetch();
  constant_cache_.prefetch();
  if (has_replies) memory_.prefetch_lists();
  for (const Scheduler& scheduler : schedulers_) scheduler.prefetch();

  constexpr std::size_t kMostWarps = 128;
  std::array<const Warp*, kMostWarps> upcoming;
  std::size_t count = 0;
  if (has_replies) {
    memory_.prefetch_accesses();
    for (const LoadStoreUnit::Ticket ticket : memory_.open_tickets()) prefetch_address(&pending_[ticket]);
  }
  for (const Scheduler& scheduler : schedulers_) {
    scheduler.visit_upcoming(until_, warps_.data(), [&](const Warp& warp) {
      prefetch_object(warp);
      if (count < kMostWarps) upcoming[count++] = &warp;
    });
  }
  if (has_replies) {
    for (const LoadStoreUnit::Ticket ticket : memory_.open_tickets()) prefetch_object(*pending_[ticket].warp);
    for (const LoadStoreUnit::Ticket ticket : memory_.open_tickets()) pending_[ticket].warp->scoreboard.prefetch();
  }
  const auto needs_stream = [](const Warp& warp) {
    constexpr int kIssuesInAWindow = 16;  // for a warp among the usual number
    return warp.stream != nullptr && warp.run.length < kIssuesInAWindow;
  };
  for (const Warp* warp : std::span(upcoming).first(count)) {
    warp->scoreboard.prefetch();
    prefetch_address(warp->block);
    if (needs_stream(*warp)) prefetch_bytes(warp->stream, WarpStream::kPrefetchedBytes);
  }
  for (const Warp* warp : std::span(upcoming).first(count)) {
    if (needs_stream(*warp)) warp->stream->prefetch();
  }
}

void Sm::use_tables(InstructionTables& tables) {
  if (tables.stalls.size() <= instructions_seen_) {
    tables.stalls.resize(instructions_seen_ + 1);
    tables.plans.resize(instructions_seen_ + 1);
  }
  tables_ = &tables;
  stalls_ = tables.stalls.data();
  plans_ = tables.plans.data();
}

void Sm::abandon(Cycle end, InstructionTables& tables) {
  use_tables(tables);
  for (Warp& warp : warps_) {
    if (warp.stream == nullptr) continue;
    const Cycle until = std::max(end, warp.booked);
    if (warp.state == WarpState::ready && warp.ready_since <= until) {
      book_time_ready(warp, schedulers_[warp.scheduler].delays_so_far(warp, until), until, 0);
    } else {
      book(warp, warp.reason, until);
    }
    leave(warp, until);
  }
}

Cycle Sm::next_event() const {
  return std::min({steps_.earliest().cycle, replies_at_, memory_.link().next_departure()});
}

void Sm::record_time_ready(const Warp& warp, Scheduler::Delays delays, Cycle until, Cycle issues) {
  Cycle from = warp.booked;
  for (const auto& [reason, cycles] : split_time_ready(warp, delays, until, issues)) {
    record_span(warp, reason, from, from + cycles);
    from += cycles;
  }
}

void Sm::record_span(const Warp& warp, Stall reason, Cycle from, Cycle until) {
  const TimelineWindow& window = *setup_.options.timeline;
  from = std::max(from, window.start);
  until = std::min(until, window.end);
  if (from >= until) return;
  // A long wait is booked in pieces, one for each time that the warp learnt more about it.
  last_span_.resize(warps_.size(), ~std::size_t{0});
  if (std::size_t last = last_span_[warp.slot]; last < timeline_.size() && reason != Stall::selected) {
    TimelineSpan& span = timeline_[last];
    if (span.end == from && span.reason == reason && span.instruction == warp.instruction &&
        span.block == warp.block->index) {
      span.end = until;
      return;
    }
  }
  if (timeline_.size() >= window.max_spans_per_sm) {
    timeline_truncated_ = true;
    return;
  }
  last_span_[warp.slot] = timeline_.size();
  timeline_.push_back({from, until, warp.block->index, id_, warp.slot, warp.index_in_block, warp.instruction, reason});
}

}  // namespace warpsim
