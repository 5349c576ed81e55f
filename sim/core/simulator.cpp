#include "core/simulator.h"

#include <fmt/format.h>

#include "core/summary.h"

namespace warpsim {
namespace {

void add_notes(const Device& device, const Kernel& kernel, KernelResult& result) {
  result.depends_on_timing = kernel.depends_on_timing();
  result.notes = kernel.notes();
  const int built_for = kernel.launch().architecture;
  if (built_for != 0 && built_for != device.compute_capability) {
    result.notes.push_back(fmt::format(
        "the code was built for sm_{} and the device is sm_{}, so a register scoreboard times it; its own compiler "
        "would order the instructions differently",
        built_for, device.compute_capability));
  }
}

}  // namespace

struct Simulator::State {
  State(const Device& simulated, SimulationOptions chosen)
      : device(simulated),
        options(std::move(chosen)),
        partitions(device),
        pool(std::clamp(options.threads, 1, device.sm.count)) {}

  Device device;
  SimulationOptions options;
  MemoryPartitions partitions;
  WorkerPool pool;
};

Simulator::Simulator(const Device& device, SimulationOptions options)
    : state_(std::make_unique<State>(device, std::move(options))) {}

Simulator::~Simulator() = default;

KernelResult Simulator::run(Kernel& kernel) {
  const Device& device = state_->device;
  const SimulationOptions& options = state_->options;
  MemoryPartitions& partitions = state_->partitions;
  const Launch& launch = kernel.launch();

  KernelResult result{.name = launch.name, .grid = launch.grid, .block = launch.block, .demand = launch.demand()};
  result.occupancy = compute_occupancy(device, result.demand);
  if (result.occupancy.blocks_per_sm == 0) {
    result.status = Status::cannot_launch;
    result.message = InputError(launch.where, result.occupancy.refusal).what();
    return result;
  }

  if (options.cold_caches) {
    partitions.empty_caches();
  } else {
    for (const AddressRange& range : launch.host_writes) partitions.host_write(range.start, range.bytes);
  }
  Chip chip(device, kernel, result.occupancy, options, partitions, state_->pool);
  chip.run(std::clamp<Cycle>(options.max_cycles - device.launch.overhead, 0, kNever / 2), result);
  summarise(device, kernel, chip, partitions, result);
  add_notes(device, kernel, result);
  partitions.begin_kernel(result.cycles);
  return result;
}

Result simulate(const Device& device, Workload& workload, const SimulationOptions& options) {
  Simulator simulator(device, options);
  Result result{.device = device};
  while (result.status == Status::finished) {
    const std::unique_ptr<Kernel> kernel = workload.next();
    if (kernel == nullptr) break;
    result.status = result.kernels.emplace_back(simulator.run(*kernel)).status;
  }
  return result;
}

}  // namespace warpsim
