#include "memory/interconnect.h"

namespace warpsim {
namespace {

/// Replies are remembered for this many requests after their slot is reused or free: more than one instruction makes.
constexpr int kRememberedReplies = 2 * Transactions::kCapacity;

int requests_per_transaction(const Device& device) {
  return kBlockBytes / std::min<int>(device.l1.size > 0 ? device.l1.line : kBlockBytes,
                                     device.l2.size > 0 ? device.l2.line : kBlockBytes);
}

}  // namespace

ReplyQueue::ReplyQueue(int slots, int burst)
    : times_(2 * kRememberedReplies),
      mask_(static_cast<Sequence>(times_.size()) - 1),
      slots_(slots > 0 ? std::max(slots, burst) : 0),
      burst_(burst) {}

ReplyQueue::Sequence ReplyQueue::add(Cycle departure) {
  const Sequence needed = std::max(sent_ - answered_, std::min(sent_ - long_back_, slots_)) + kRememberedReplies;
  if (needed > mask_) {
    std::vector<Cycle> larger(2 * times_.size());
    for (Sequence i = std::max<Sequence>(0, sent_ - mask_); i < sent_; ++i)
      larger[i & (2 * mask_ + 1)] = times_[i & mask_];
    times_ = std::move(larger);
    mask_ = 2 * mask_ + 1;
  }
  times_[sent_ & mask_] = departure;
  return sent_++;
}

Interconnect::Interconnect(const Device& device, const AddressMap& map, int miss_slots, int outboxes,
                           MemoryCounters& counters)
    : map_(map),
      counters_(counters),
      outboxes_(outboxes),
      reads_(miss_slots, requests_per_transaction(device)),
      writes_(device.interconnect.writes_in_flight, requests_per_transaction(device)),
      buffered_(device.interconnect.write_buffer),
      piece_bytes_(device.l2.size > 0 ? device.l2.line : kBlockBytes),
      request_ticks_(duration_ticks(device.interconnect.request_cycles)),
      write_ticks_(duration_ticks(kSectorBytes / device.interconnect.write_bandwidth)),
      mask_ticks_(duration_ticks(device.interconnect.mask_bytes / device.interconnect.write_bandwidth)),
      read_ticks_(duration_ticks(kSectorBytes / device.interconnect.read_bandwidth)) {}

Cycle Interconnect::send(RequestKind kind, const Transaction& transaction, Cycle now, bool floating_point,
                         std::uint32_t recent) {
  int repeats = transaction.repeats;
  Cycle departure = now;
  const int piece_bytes = kind == RequestKind::fence ? kBlockBytes : piece_bytes_;
  for_each_piece(transaction.sectors, piece_bytes, [&](int offset, SectorMask piece) {
    const Address address = transaction.block + offset;
    const Request request{address,
                          now,
                          0,
                          transaction.words & words_of(piece),
                          map_.route(address),
                          piece,
                          static_cast<std::uint8_t>(std::exchange(repeats, 0)),
                          kind,
                          floating_point};
    Outbox& outbox =
        outboxes_[outboxes_.size() == 1 ? 0 : map_.group(request.route) * outboxes_.size() / map_.groups()];
    const Cycle merged =
        kind == RequestKind::write && !buffered_.empty() ? merge_write(request, recent, outbox) : kNever;
    departure = std::max(departure, merged < kNever ? merged : enqueue(request, outbox));
  });
  return departure;
}

Cycle Interconnect::enqueue(Request request, Outbox& outbox) {
  const int count = count_sectors(request.sectors);
  const bool carries_data = request.kind != RequestKind::read && request.kind != RequestKind::fence;
  const bool is_buffered = request.kind == RequestKind::write && !buffered_.empty();
  // A buffered write waits for its slot in the buffer, and not in the load-store unit.
  const Tick ready = to_ticks(is_buffered ? std::max(request.time, writes_.next_slot_free_at()) : request.time);
  const Tick data =
      carries_data ? (count + request.repeats) * write_ticks_ + (request.has_mask() ? mask_ticks_ : 0) : 0;
  Tick leaves = uplink_.reserve(ready, std::max(request_ticks_, data));
  if (carries_data) counters_.sm_write_bytes += count * kSectorBytes;
  if (awaits_reply(request.kind)) {
    // Room for the reply is booked now, so that replies need no sorting by the time they come back.
    leaves = std::max(leaves, downlink_.reserve(ready, count * read_ticks_));
    counters_.sm_read_bytes += count * kSectorBytes;
  }
  request.time = last_departure_ = std::max(last_departure_, to_cycle(leaves));
  request.sequence = static_cast<std::uint32_t>((awaits_reply(request.kind) ? reads_ : writes_).add(request.time));
  outbox.requests.push_back(request);
  if (is_buffered) {
    buffered_[oldest_buffered_] = request.time;
    if (++oldest_buffered_ == buffered_.size()) oldest_buffered_ = 0;
  } else {
    unbuffered_.reserve(ready, std::max(request_ticks_, data));
  }
  return request.time;
}

Cycle Interconnect::merge_write(const Request& write, std::uint32_t recent, Outbox& outbox) {
  for (std::size_t index = outbox.requests.size(); index-- > 0;) {
    Request& waiting = outbox.requests[index];
    const bool has_left = waiting.time <= write.time;
    if (has_left && recent == 0) break;
    if (waiting.kind != RequestKind::write) continue;
    if (has_left && static_cast<std::uint32_t>(writes_.sent()) - waiting.sequence > recent) break;
    if (waiting.address != write.address) continue;
    const int added = count_sectors(write.sectors & ~waiting.sectors);
    uplink_.reserve(to_ticks(write.time), added * write_ticks_);
    counters_.sm_write_bytes += added * kSectorBytes;
    waiting.sectors |= write.sectors;
    waiting.words |= write.words;
    return std::max(waiting.time, write.time);
  }
  return kNever;
}

void Interconnect::collect() {
  for (Outbox& outbox : outboxes_) {
    for (const Request& request : std::span(outbox.requests).first(outbox.served)) {
      if (!awaits_reply(request.kind)) {
        writes_.answer(request.sequence, request.time);
        continue;
      }
      const Cycle latency = request.time - reads_.answer(request.sequence, request.time);
      ++counters_.miss_requests;
      counters_.miss_cycles += latency;
      counters_.miss_byte_cycles += latency * count_sectors(request.sectors) * kSectorBytes;
    }
    outbox.requests.erase(outbox.requests.begin(), outbox.requests.begin() + std::exchange(outbox.served, 0));
  }
}

Cycle Interconnect::next_departure() const {
  Cycle next = kNever;
  for (const Outbox& outbox : outboxes_) {
    if (!outbox.requests.empty()) next = std::min(next, outbox.requests.front().time);
  }
  return next;
}

double Interconnect::busy_cycles(Cycle end) const {
  return std::max(uplink_.busy_cycles(end), downlink_.busy_cycles(end));
}

double Interconnect::miss_slot_cycles(Cycle end) const {
  if (reads_.slots() == 0) return 0;
  // In a run that was cut short, the last replies lie beyond its end.
  const double held = static_cast<double>(counters_.miss_cycles) / reads_.slots();
  return reads_.latest_reply() > end ? held * static_cast<double>(end) / static_cast<double>(reads_.latest_reply())
                                     : held;
}

}  // namespace warpsim
