#include "memory/dram.h"

#include <bit>

#include "memory/scatter.h"
#include "memory/sectors.h"

namespace warpsim {

DramPartition::DramPartition(const Device& device, int index)
    : banks_(device.dram.banks),
      batch_size_(device.dram.write_batch),
      bank_count_(device.dram.banks),
      row_bytes_(device.dram.row),
      index_(index),
      sector_ticks_(duration_ticks(kSectorBytes * device.dram.partitions * device.clock /
                                   (device.dram.bandwidth * device.dram.efficiency))),
      turnaround_(duration_ticks(device.dram.turnaround)),
      write_recovery_(duration_ticks(device.dram.write_recovery)),
      row_miss_(duration_ticks(device.dram.row_miss_cycles)),
      row_cycle_(duration_ticks(device.dram.row_cycle)),
      activate_interval_(duration_ticks(device.dram.activate_interval)),
      refresh_interval_(std::max<Tick>(1, duration_ticks(device.dram.refresh_interval))),
      refresh_time_(duration_ticks(device.dram.refresh_time)),
      reorder_delay_(static_cast<float>(duration_ticks(device.dram.reorder_delay))) {
  // Unlimited bandwidth means that nothing in DRAM limits the rate.
  if (device.dram.bandwidth == kUnlimited)
    turnaround_ = write_recovery_ = row_miss_ = row_cycle_ = activate_interval_ = 0;
}

double DramPartition::mean_refresh_delay(const DramSpec& dram) {
  return dram.refresh_interval > 0 ? dram.refresh_time * dram.refresh_time / (2 * dram.refresh_interval) : 0;
}

Tick DramPartition::after_refresh(Tick time, std::uint64_t bank) const {
  if (refresh_interval_.value() == 1) return time;
  const auto phase = static_cast<Tick>(mix_bits(index_ << 20 | bank) >> 8);
  const auto into_period = static_cast<Tick>((time + phase) % refresh_interval_);
  return time + std::max<Tick>(0, refresh_time_ - into_period);
}

/// Measured latency grows with load as load / (1 - load), well before the bus itself has a backlog.
Tick DramPartition::reorder_wait(Tick now, Tick transfer) {
  constexpr auto kMemory = static_cast<float>(to_ticks(1024));
  constexpr float kFullQueue = 0.8F;  // beyond this the backlog on the bus takes over
  const auto elapsed = static_cast<float>(std::max<Tick>(0, now - last_arrival_));
  last_arrival_ = std::max(last_arrival_, now);
  recent_load_ *= std::max(0.0F, 1 - elapsed / kMemory);
  const float load = std::min(recent_load_, kFullQueue);
  recent_load_ += static_cast<float>(transfer) / kMemory;
  return static_cast<Tick>(reorder_delay_ * load / (1 - load));
}

Tick DramPartition::gather_write(Tick now, Tick transfer, bool opens_row) {
  const Tick accepted = std::max(now, bus_.free_at());
  batch_.transfers += transfer + (opens_row ? row_miss_ : 0);
  if (opens_row) batch_.activations += activate_interval_ + write_recovery_;
  if (++batch_.writes < batch_size_) return accepted;
  const Tick turnaround = batch_.follows_reads ? turnaround_ : 0;
  bus_.reserve(now, batch_.transfers + turnaround);
  activations_.reserve(now, batch_.activations + turnaround);
  batch_ = {};
  return accepted;
}

Cycle DramPartition::access(Address address, int bytes, bool is_write, Cycle arrival, MemoryCounters& counters) {
  (is_write ? counters.dram_write_bytes : counters.dram_read_bytes) += bytes;
  ++counters.dram_accesses;

  const Tick now = to_ticks(arrival);
  const Tick transfer = bytes / kSectorBytes * sector_ticks_;
  const Tick on_bus = is_write ? std::max(now, bus_.free_at()) : bus_.reserve(now, transfer);

  const Address row = address / row_bytes_;
  const std::uint64_t bank_index = scatter(row, bank_count_);
  Bank& bank = banks_[bank_index];
  Tick closes = to_ticks(kNever);
  unsigned hits = 0;
  for (std::size_t i = 0; i < bank.rows.size(); ++i) {
    hits |= static_cast<unsigned>((bank.rows[i].row == row) & (closes > now)) << i;
    closes = bank.rows[i].opens;
  }
  const bool opens_row = hits == 0;
  const OpenRow& open = bank.rows[std::bit_width(hits | 1) - 1];  // the oldest that is still open, or the one to come
  if (!opens_row) {
    ++counters.dram_row_hits;
  } else {
    const Tick turn = is_write ? activations_.free_at() : activations_.reserve(now, activate_interval_);
    // A row is not opened long before the bus can take its data, which leaves time for more hits on the one before.
    const Tick opens = after_refresh(std::max({now, turn, bank.free, on_bus - row_cycle_}), bank_index);
    bank.free = opens + row_cycle_;
    if (!is_write) bus_.reserve(now, row_miss_);
    std::shift_right(bank.rows.begin(), bank.rows.end(), 1);
    bank.rows[0] = {row, opens};
  }
  const Tick held = reorder_wait(now, transfer);
  if (is_write) return to_cycle(std::max(open.opens - refresh_time_, gather_write(now, transfer, opens_row)));
  batch_.follows_reads = true;
  return to_cycle(std::max({on_bus, open.opens, opens_row ? 0 : after_refresh(now, bank_index)}) + held);
}

double DramPartition::busy_cycles(Cycle end) const {
  return std::max(bus_.busy_cycles(end), activations_.busy_cycles(end));
}

}  // namespace warpsim
