#include "memory/load_store_unit.h"

#include "support/host_tuning.h"

namespace warpsim {

LoadStoreUnit::LoadStoreUnit(const Setup& setup, int sm)
    : device_(setup.device),
      planner_(device_, setup.launch, setup.ideals, sm, counters_),
      l1_(device_.l1, setup.l1_bytes, counters_),
      link_(device_, setup.map, L1Cache::miss_slots(device_.l1, setup.l1_bytes), setup.outboxes, counters_),
      queues_(device_.sm.schedulers, {std::vector<Cycle>(device_.sm.load_store.queue)}),
      warps_(device_.sm.max_warps),
      lane_ticks_(duration_ticks(kWarpSize / device_.sm.load_store.lanes)),
      operand_ticks_(duration_ticks(device_.sm.load_store.operand_interval)) {
  for (std::size_t sectors = 0; sectors < transaction_ticks_.size(); ++sectors) {
    const bool is_banked = device_.l1.tag_banks > 0;  // then the plan has the passes
    const double transfer =
        l1_.exists() && !is_banked ? static_cast<double>(sectors * kSectorBytes) / device_.l1.bandwidth : 0;
    transaction_ticks_[sectors] = duration_ticks(std::max(device_.sm.load_store.transaction_cycles, transfer));
  }
}

LoadStoreUnit::Report LoadStoreUnit::submit(const Instruction& instruction, const Step& step, int warp_slot,
                                            int scheduler, Cycle now) {
  if (free_tickets_.empty()) {
    free_tickets_.push_back(static_cast<Ticket>(accesses_.size()));
    accesses_.emplace_back();
  }
  const Ticket ticket = free_tickets_.back();
  free_tickets_.pop_back();

  Access& access = accesses_[ticket];
  const std::size_t earlier = transactions_.size();
  access.plan = planner_.plan(instruction, step, warp_slot, transactions_);
  access.transactions_left = static_cast<int>(transactions_.size() - earlier);
  if (access.transactions_left > 1 && l1_.exists() && stalled_.empty()) {
    for (const Transaction& transaction : transactions_) {
      if (transaction.sectors != 0) l1_.prefetch_line(transaction);
    }
  }
  access.warp_slot = warp_slot;
  access.scheduler = scheduler;
  access.issued = now;
  access.served = kNever;
  access.done = access.filled = access.service = 0;
  access.first_read = -1;
  access.needs = access.writes_before = 0;

  access.continues_run = access.plan.kind == RequestKind::write && continues_run(access);

  SchedulerQueue& queue = queues_[scheduler];
  // One scheduler cannot use every pass of the banks.
  const Tick in_banks =
      operand_ticks_ > 0 && !instruction.has_rounds ? access.plan.bank_ticks * device_.sm.load_store.pass_latency : 0;
  const Tick sending = std::max(access.plan.operands * operand_ticks_, in_banks);
  access.operands_sent = to_cycle(queue.operands.reserve(to_ticks(now), sending));
  if (!queue.served.empty()) {
    access.queue_place = queue.next;
    queue.served[queue.next] = kNever;
    if (++queue.next == static_cast<int>(queue.served.size())) queue.next = 0;
  }
  if (stalled_.empty() && serve(access)) return settle(ticket);
  stalled_.push_back(ticket);
  return {.ticket = ticket};
}

/// A real unit takes its schedulers' queues in turn, so however long they are, a warp's next store comes only a few
/// instructions after its last. Serving in order of issue can put far more between them, which must not count.
bool LoadStoreUnit::continues_run(const Access& access) {
  const InterconnectSpec& link = device_.interconnect;
  Cycle& started = warps_[access.warp_slot].run_started;
  const bool continues = started >= 0 && access.transactions_left * device_.sm.schedulers <= link.write_buffer &&
                         access.issued < std::max(started, room_at(access.scheduler)) + link.write_delay;
  if (!continues) started = access.issued;
  return continues;
}

WARPSIM_HOT [[gnu::flatten]] bool LoadStoreUnit::serve(Access& access) {
  if (access.first_read < 0) {
    access.first_read = link_.reads().sent();
    if (access.plan.kind == RequestKind::write && !access.continues_run)
      warps_[access.warp_slot].first_of_run = link_.writes().sent();
  }
  for (; access.transactions_left > 0; --access.transactions_left, ++next_transaction_) {
    if (!serve_transaction(access, transactions_[next_transaction_])) return false;
  }
  if (next_transaction_ == transactions_.size()) {
    transactions_.clear();
    next_transaction_ = 0;
  }
  access.end_read = link_.reads().sent();
  if (access.end_read > access.first_read) access.needs = access.end_read;
  if (access.plan.kind == RequestKind::fence && access.needs != 0) access.writes_before = link_.writes().sent();

  const Tick rest = std::max<Tick>(0, std::max(access.plan.bank_ticks, lane_ticks_) - access.service);
  const Tick last_part = pipeline_.reserve(to_ticks(access.issued), rest);
  // Latency counts from the last transaction, or from the first pass where the plan allows for the others.
  const Tick begins = last_part - (access.plan.bank_ticks > 0 ? access.service : std::min<Tick>(access.service, 1));
  access.served = std::max(access.operands_sent, to_cycle(begins));
  access.done =
      std::max(access.done, access.served + std::max<Cycle>(1, access.plan.latency + access.plan.further_latency));
  SchedulerQueue& queue = queues_[access.scheduler];
  if (!queue.served.empty()) queue.served[access.queue_place] = access.served;
  return true;
}

bool LoadStoreUnit::serve_transaction(Access& access, const Transaction& transaction) {
  const RequestKind kind = access.plan.kind;
  const bool cached = l1_.exists() && !access.plan.bypasses_l1;
  const Tick duration = transaction_ticks_[count_sectors(transaction.sectors)];
  const auto occupy_pipeline = [&](Cycle earliest) {
    access.service += duration;
    return to_cycle(pipeline_.reserve(to_ticks(earliest), duration));
  };
  const auto for_each_line = [&](auto visit) {
    for_each_piece(transaction.sectors, device_.l1.line, [&](int, SectorMask sectors) {
      visit(Transaction{transaction.block, transaction.words & words_of(sectors), sectors});
    });
  };

  Sequence awaited = L1Cache::kNoRequest;
  if (kind == RequestKind::read && cached && device_.l1.line == kBlockBytes && l1_.load_hit(transaction, awaited)) {
    occupy_pipeline(access.issued);
    access.plan.latency = std::max<Cycle>(access.plan.latency, device_.l1.latency);
    join(access, awaited);
    return true;
  }

  const Cycle accepted = link_.accepts_at(kind);
  if (accepted >= kNever) return false;
  const Cycle now = occupy_pipeline(std::max(access.issued, accepted));
  if (kind == RequestKind::read && cached) {
    access.plan.latency = std::max<Cycle>(access.plan.latency, device_.l1.latency);
    for_each_line([&](const Transaction& part) {
      if (device_.l1.line == kBlockBytes || !l1_.load_hit(part, awaited)) awaited = l1_.load_miss(part, link_, now);
      join(access, awaited);
    });
    return true;
  }
  bool goes_out = true;
  if (l1_.exists() && kind != RequestKind::read && kind != RequestKind::fence) {
    for_each_line([&](const Transaction& part) {
      if (kind == RequestKind::write && cached) {
        goes_out = l1_.store(part, link_, now);
      } else {
        l1_.invalidate(part);
      }
    });
  }
  if (goes_out) {
    const Sequence run = access.continues_run ? link_.writes().sent() - warps_[access.warp_slot].first_of_run : 0;
    const Cycle departure =
        link_.send(kind, transaction, now, access.plan.floating_point, static_cast<std::uint32_t>(run));
    access.done = std::max(access.done, departure + (l1_.exists() ? device_.l1.latency : 1));
  }
  return true;
}

void LoadStoreUnit::join(Access& access, Sequence request) {
  if (request == L1Cache::kNoRequest) return;
  if (request < link_.reads().answered()) {
    access.filled = std::max(access.filled, link_.reads().reply_time(request));
  } else {
    access.joined.push_back(request);
    access.needs = std::max(access.needs, request + 1);
  }
}

bool LoadStoreUnit::can_finish(const Access& access) const {
  return access.needs <= link_.reads().answered() && access.writes_before <= link_.writes().answered();
}

Cycle LoadStoreUnit::finish(Access& access) {
  const ReplyQueue& reads = link_.reads();
  for (Sequence request = access.first_read; request < access.end_read; ++request) {
    access.filled = std::max(access.filled, reads.reply_time(request));
  }
  for (const Sequence request : access.joined) access.filled = std::max(access.filled, reads.reply_time(request));
  access.joined.clear();
  // A load makes its passes through the banks once its data is there, and after those of the warp's earlier loads.
  const Cycle passes = access.plan.further_latency;
  Cycle done = std::max(access.done, access.filled + passes);
  if (access.plan.kind == RequestKind::fence && access.end_read > access.first_read) {
    done = std::max(done, link_.writes().latest_reply()) + device_.sm.load_store.fence_latency;
  }
  if (!access.plan.in_order) return done;
  Cycle& last_done = warps_[access.warp_slot].last_done;
  return last_done = std::max(last_done + passes, done);
}

LoadStoreUnit::Report LoadStoreUnit::settle(Ticket ticket) {
  Access& access = accesses_[ticket];
  WarpOrder& warp = warps_[access.warp_slot];
  if (access.plan.in_order) warp.needs = access.needs = std::max(access.needs, warp.needs);
  if (!can_finish(access)) {
    open_.push_back(ticket);
    return {access.served, kNever, ticket};
  }
  free_tickets_.push_back(ticket);
  return {access.served, finish(access), ticket};
}

const std::vector<LoadStoreUnit::Report>& LoadStoreUnit::update(Cycle now) {
  reports_.clear();
  if (!stalled_.empty()) pipeline_.reserve(to_ticks(now), 0);
  link_.collect();
  std::erase_if(open_, [&](Ticket ticket) {
    if (!can_finish(accesses_[ticket])) return false;
    reports_.push_back({kNever, finish(accesses_[ticket]), ticket});
    free_tickets_.push_back(ticket);
    return true;
  });
  for (; !stalled_.empty() && serve(accesses_[stalled_.front()]); stalled_.pop_front()) {
    reports_.push_back(settle(stalled_.front()));
  }
  if (2 * next_transaction_ > transactions_.size()) {
    transactions_.erase(transactions_.begin(), transactions_.begin() + std::exchange(next_transaction_, 0));
  }
  return reports_;
}

void LoadStoreUnit::prefetch_lists() const {
  constexpr std::size_t kFewWarps = 64;
  prefetch_elements(open_);
  prefetch_elements(queues_);
  prefetch_elements(free_tickets_);
  prefetch_bytes(reports_.data(), open_.size() * sizeof(Report));
  if (warps_.size() <= kFewWarps) prefetch_elements(warps_);
  l1_.prefetch();
  link_.prefetch();
}

void LoadStoreUnit::prefetch_accesses() const {
  for (const Ticket ticket : open_) prefetch_object(accesses_[ticket]);
  for (const SchedulerQueue& queue : queues_) prefetch_address(queue.served.data());
}

double LoadStoreUnit::busy_cycles(Cycle end) const {
  double busiest = pipeline_.busy_cycles(end);
  for (const SchedulerQueue& queue : queues_) busiest = std::max(busiest, queue.operands.busy_cycles(end));
  return busiest;
}

double LoadStoreUnit::share_of_busy(Tick ticks, Cycle end) const {
  return std::min(static_cast<double>(ticks) / (1 << kTickBits), pipeline_.busy_cycles(end));
}

}  // namespace warpsim
