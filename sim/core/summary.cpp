#include "core/summary.h"

#include <tuple>

namespace warpsim {
namespace {

void add_totals(const Device& device, const Chip& chip, KernelResult& result) {
  for (const auto& sm : chip.sms()) {
    if (sm == nullptr) continue;
    const Sm::Totals& totals = sm->totals();
    ++result.sms_used;
    result.warp_instructions += totals.warp_instructions;
    result.thread_instructions += totals.thread_instructions;
    result.blocks_started += totals.blocks_started;
    result.warp_cycles += totals.warp_cycles;
    result.sm_active_cycles += totals.active_cycles;
    result.peak_blocks_per_sm = std::max(result.peak_blocks_per_sm, totals.peak_blocks);
    result.peak_warps_per_sm = std::max(result.peak_warps_per_sm, totals.peak_warps);
    result.timeline.insert(result.timeline.end(), sm->timeline().begin(), sm->timeline().end());
    result.timeline_truncated = result.timeline_truncated || sm->timeline_truncated();
  }
  result.threads_started = result.blocks_started * static_cast<std::int64_t>(result.block.count());
  if (result.sm_active_cycles > 0) {
    result.achieved_occupancy_pct = 100.0 * static_cast<double>(result.warp_cycles) /
                                    static_cast<double>(result.sm_active_cycles) / device.sm.max_warps;
  }
  result.memory = chip.memory_counters();
}

void add_stalls(const Kernel& kernel, const Chip& chip, KernelResult& result) {
  std::vector<StallCycles> sum;
  for (const InstructionTables& tables : chip.tables()) {
    const std::vector<StallCycles>& table = tables.stalls;
    sum.resize(std::max(sum.size(), table.size()));
    for (std::size_t index = 0; index < table.size(); ++index) {
      for (int reason = 0; reason < kStallCount; ++reason) {
        sum[index][reason] += table[index][reason];
        result.stalls[reason] += table[index][reason];
      }
    }
  }
  for (std::uint32_t index = 0; index < sum.size(); ++index) {
    if (sum[index] != StallCycles{}) result.instructions.push_back({index, kernel.source(index), sum[index]});
  }
  std::sort(result.instructions.begin(), result.instructions.end(), [](const auto& a, const auto& b) {
    return std::tie(a.source.pc, a.source.text, a.index) < std::tie(b.source.pc, b.source.text, b.index);
  });
}

void add_utilisation(const Device& device, const Chip& chip, const MemoryPartitions& partitions, KernelResult& result) {
  const Cycle end = chip.end();
  if (end == 0) return;
  std::array<BusyTally, kResourceCount> resources;
  std::array<BusyTally, kPipeCount> pipes;
  const auto tally = [&](Resource resource) -> BusyTally& { return resources[static_cast<int>(resource)]; };
  const auto span = static_cast<double>(end);

  for (const auto& sm : chip.sms()) {
    if (sm == nullptr) continue;
    const auto per_scheduler = [&](auto busy_cycles) {
      double total = 0;
      for (const Scheduler& scheduler : sm->schedulers()) total += busy_cycles(scheduler);
      return total / device.sm.schedulers;
    };
    tally(Resource::issue).add(per_scheduler([&](const Scheduler& scheduler) {
      // The last issue's interval may reach past the end.
      const Cycle overhang =
          std::max<Cycle>(0, std::min<Cycle>(scheduler.resumes_at() - end, device.sm.issue_interval));
      return static_cast<double>(scheduler.issue_slots * device.sm.issue_interval - overhang);
    }));
    tally(Resource::register_ports).add(per_scheduler([](const Scheduler& scheduler) {
      return static_cast<double>(scheduler.register_ports.busiest_bank_reads());
    }));
    for (int pipe = 0; pipe < kPipeCount; ++pipe) {
      pipes[pipe].add(
          per_scheduler([&](const Scheduler& scheduler) { return scheduler.gate(pipe).unit.busy_cycles(end); }));
    }
    const LoadStoreUnit& memory = sm->memory();
    tally(Resource::load_store_unit).add(memory.busy_cycles(end));
    tally(Resource::shared_banks).add(memory.bank_cycles(end));
    tally(Resource::shared_atomics).add(memory.shared_atomic_cycles(end));
    tally(Resource::interconnect).add(memory.link().busy_cycles(end));
    tally(Resource::misses_in_flight).add(memory.link().miss_slot_cycles(end));
  }
  for (BusyTally& per_sm : resources) per_sm.units = device.sm.count;
  for (BusyTally& per_sm : pipes) per_sm.units = device.sm.count;

  const MemoryPartitions::Load load = partitions.load(end);
  tally(Resource::l2_bandwidth) = load.links.total > load.slices.total ? load.links : load.slices;
  tally(Resource::l2_atomics) = load.atomics;
  tally(Resource::dram_bandwidth) = load.dram;
  tally(Resource::block_launch) = {};
  tally(Resource::block_launch).add(chip.dispatcher().busy_cycles(end));

  const auto share = [&](const BusyTally& busy) {
    return Utilisation{busy.total / busy.units / span, busy.most / span};
  };
  std::transform(resources.begin(), resources.end(), result.resources.begin(), share);
  std::transform(pipes.begin(), pipes.end(), result.pipes.begin(), share);
}

}  // namespace

void summarise(const Device& device, const Kernel& kernel, const Chip& chip, const MemoryPartitions& partitions,
               KernelResult& result) {
  result.used_control_bits = chip.uses_control_bits();
  result.launch_cycles = device.launch.overhead;
  result.cycles = device.launch.overhead + chip.end();
  result.ns = static_cast<double>(result.cycles) / device.clock * 1e9;
  add_totals(device, chip, result);
  add_stalls(kernel, chip, result);
  add_utilisation(device, chip, partitions, result);
}

}  // namespace warpsim
