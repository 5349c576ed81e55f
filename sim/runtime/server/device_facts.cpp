#include "runtime/server/device_facts.h"

#include <algorithm>
#include <limits>

namespace warpsim::runtime {
namespace {

constexpr double kLargestInt = std::numeric_limits<int>::max();
/// More needs cudaFuncSetAttribute.
constexpr std::int64_t kSharedWithoutOptIn = 48 << 10;
/// Stands in for the size of a device that states none.
constexpr std::uint64_t kAmpleMemory = std::uint64_t{64} << 30;
/// A device file has a bandwidth, not a bus. Any width serves the usual formula, 2 x clock x width / 8.
constexpr int kBusBitsPerPartition = 64;

}  // namespace

DeviceFacts facts_about(const Device& device) {
  DeviceFacts facts;
  device.name.copy(facts.name.data(), facts.name.size() - 1);
  facts.memory_bytes = device.dram.size > 0 ? device.dram.size : kAmpleMemory;
  const auto set = [&](Attribute attribute, auto value) {
    facts[attribute] = static_cast<int>(std::min(static_cast<double>(value), kLargestInt));
  };

  const SmSpec& sm = device.sm;
  set(Attribute::major, device.compute_capability / 10);
  set(Attribute::minor, device.compute_capability % 10);
  set(Attribute::clock_khz, device.clock / 1e3);
  set(Attribute::sm_count, sm.count);
  set(Attribute::warp_size, kWarpSize);
  set(Attribute::threads_per_sm, sm.max_threads);
  set(Attribute::blocks_per_sm, sm.max_blocks);
  set(Attribute::registers_per_sm, sm.registers);
  set(Attribute::registers_per_block, sm.max_registers_per_block > 0 ? sm.max_registers_per_block : sm.registers);
  for (const Attribute limit : {Attribute::threads_per_block, Attribute::block_x, Attribute::block_y}) {
    set(limit, sm.max_threads_per_block);
  }
  set(Attribute::block_z, 64);
  set(Attribute::grid_x, kLargestInt);
  set(Attribute::grid_y, 65535);
  set(Attribute::grid_z, 65535);

  std::int64_t most_shared = device.shared.size - device.shared.reserved_per_block;
  if (device.shared.max_per_block > 0) most_shared = std::min(most_shared, device.shared.max_per_block);
  set(Attribute::shared_per_sm, device.shared.size);
  set(Attribute::shared_per_block, std::min(most_shared, kSharedWithoutOptIn));
  set(Attribute::shared_per_block_opt_in, most_shared);
  set(Attribute::reserved_shared_per_block, device.shared.reserved_per_block);
  set(Attribute::caches_globals, device.l1.size > 0);
  set(Attribute::caches_locals, device.l1.size > 0);
  set(Attribute::l2_bytes, device.l2.size);
  set(Attribute::memory_bus_bits, kBusBitsPerPartition * device.dram.partitions);
  set(Attribute::memory_clock_khz, device.dram.bandwidth / (2.0 * facts[Attribute::memory_bus_bits] / 8) / 1e3);
  set(Attribute::constant_bytes, 64 << 10);
  set(Attribute::max_pitch, kLargestInt);
  set(Attribute::texture_alignment, 512);
  set(Attribute::pitch_alignment, 32);

  for (const Attribute offered :
       {Attribute::overlaps_copies, Attribute::copy_engines, Attribute::maps_host_memory, Attribute::unified_addressing,
        Attribute::stream_priorities, Attribute::managed_memory, Attribute::concurrent_managed_access,
        Attribute::cooperative_launch, Attribute::registers_host_memory, Attribute::memory_pools}) {
    set(offered, 1);
  }
  return facts;
}

}  // namespace warpsim::runtime
