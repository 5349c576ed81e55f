#include "memory/interconnect.h"

namespace warpsim {
namespace {

/// Replies are remembered for this many requests after their slot is reused: more than one instruction makes.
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
  const Sequence needed = std::max(sent_ - answered_, std::min(sent_, slots_)) + kRememberedReplies;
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
      piece_bytes_(device.l2.size > 0 ? device.l2.line : kBlockBytes),
      request_ticks_(duration_ticks(device.interconnect.request_cycles)),
      write_ticks_(duration_ticks(kSectorBytes / device.interconnect.write_bandwidth)),
      read_ticks_(duration_ticks(kSectorBytes / device.interconnect.read_bandwidth)) {}

Cycle Interconnect::send(RequestKind kind, const Transaction& transaction, Cycle now, bool floating_point) {
  const Address block = transaction.block;
  int repeats = transaction.repeats;
  const bool carries_data = kind != RequestKind::read && kind != RequestKind::fence;
  for_each_piece(
      transaction.sectors, kind == RequestKind::fence ? kBlockBytes : piece_bytes_, [&](int offset, SectorMask piece) {
        const int count = count_sectors(piece);
        const Tick upload = std::max(request_ticks_, carries_data ? (count + repeats) * write_ticks_ : 0);
        Tick leaves = uplink_.reserve(to_ticks(now), upload);
        if (carries_data) counters_.sm_write_bytes += count * kSectorBytes;
        if (awaits_reply(kind)) {
          // Room for the reply is booked now, so that replies need no sorting by the time they come back.
          leaves = std::max(leaves, downlink_.reserve(to_ticks(now), count * read_ticks_));
          counters_.sm_read_bytes += count * kSectorBytes;
        }
        last_departure_ = std::max(last_departure_, to_cycle(leaves));
        const auto sequence = static_cast<std::uint32_t>((awaits_reply(kind) ? reads_ : writes_).add(last_departure_));
        const std::uint32_t route = map_.route(block + offset);
        Outbox& outbox = outboxes_[outboxes_.size() == 1 ? 0 : map_.group(route) * outboxes_.size() / map_.groups()];
        outbox.requests.push_back({block + offset, last_departure_, sequence, transaction.words & words_of(piece),
                                   route, piece, static_cast<std::uint8_t>(std::exchange(repeats, 0)), kind,
                                   floating_point});
      });
  return last_departure_;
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
