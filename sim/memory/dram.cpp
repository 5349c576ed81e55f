#include "memory/dram.h"

#include "memory/tag_array.h"

namespace warpsim {

DramPartition::DramPartition(const Device& device, int index)
    : banks_(device.dram.banks),
      row_bytes_(device.dram.row),
      index_(index),
      sector_ticks_(duration_ticks(kSectorBytes * device.dram.partitions * device.clock /
                                   (device.dram.bandwidth * device.dram.efficiency))),
      turnaround_share_(duration_ticks(device.dram.turnaround / device.dram.write_batch)),
      row_cycle_(duration_ticks(device.dram.row_cycle)),
      activate_interval_(duration_ticks(device.dram.activate_interval)),
      refresh_interval_(duration_ticks(device.dram.refresh_interval)),
      refresh_time_(duration_ticks(device.dram.refresh_time)) {
  // Unlimited bandwidth means that nothing in DRAM limits the rate.
  if (device.dram.bandwidth == kUnlimited) turnaround_share_ = row_cycle_ = activate_interval_ = 0;
}

double DramPartition::mean_refresh_delay(const DramSpec& dram) {
  return dram.refresh_interval > 0 ? dram.refresh_time * dram.refresh_time / (2 * dram.refresh_interval) : 0;
}

Tick DramPartition::after_refresh(Tick time, std::uint64_t bank) const {
  if (refresh_interval_ == 0) return time;
  const auto phase = static_cast<Tick>(mix_bits(index_ << 20 | bank) >> 8);
  const Tick into_period = (time + phase) % refresh_interval_;
  return time + std::max<Tick>(0, refresh_time_ - into_period);
}

Cycle DramPartition::access(Address address, int bytes, bool is_write, Cycle arrival, MemoryCounters& counters) {
  (is_write ? counters.dram_write_bytes : counters.dram_read_bytes) += bytes;
  ++counters.dram_accesses;

  const Tick now = to_ticks(arrival);
  const Tick transfer = bytes / kSectorBytes * sector_ticks_;
  const Tick on_bus = bus_.reserve(now, transfer + (is_write ? turnaround_share_ : 0));

  const Address row = address / row_bytes_;
  const std::uint64_t bank_index = scatter(row, banks_.size());
  Bank& bank = banks_[bank_index];
  Tick closes = to_ticks(kNever);
  const OpenRow* open = nullptr;
  for (const OpenRow& candidate : bank.rows) {
    if (candidate.row == row && closes > now) open = &candidate;
    closes = candidate.opens;
  }
  if (open != nullptr) {
    ++counters.dram_row_hits;
  } else {
    // A row is not opened long before the bus can take its data, which leaves time for more hits on the one before.
    const Tick opens = std::max({activations_.reserve(now, activate_interval_), bank.free, on_bus - row_cycle_});
    bank.free = opens + row_cycle_;
    std::shift_right(bank.rows.begin(), bank.rows.end(), 1);
    bank.rows[0] = {row, opens};
    open = bank.rows.data();
  }
  return to_cycle(after_refresh(std::max(on_bus, open->opens), bank_index));
}

double DramPartition::busy_cycles(Cycle end) const {
  return std::max(bus_.busy_cycles(end), activations_.busy_cycles(end));
}

}  // namespace warpsim
