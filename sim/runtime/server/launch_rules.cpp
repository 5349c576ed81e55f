#include "runtime/server/launch_rules.h"

#include <fmt/core.h>

#include "device/occupancy.h"
#include "runtime/server/device_facts.h"

namespace warpsim::runtime {
namespace {

std::optional<LaunchRefusal> check_shape(const char* what, Dim3 shape, const DeviceFacts& facts,
                                         const std::array<Attribute, 3>& limits) {
  const std::array<std::int64_t, 3> sizes = {shape.x, shape.y, shape.z};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] >= 1 && sizes[axis] <= facts[limits[axis]]) continue;
    return LaunchRefusal{Error::invalid_configuration, fmt::format("its {}'s {} is {}, and must be from 1 to {}", what,
                                                                   "xyz"[axis], sizes[axis], facts[limits[axis]])};
  }
  return std::nullopt;
}

Occupancy occupancy_of(const binary::KernelInfo& kernel, int threads, std::uint64_t dynamic_shared_bytes,
                       const Device& device) {
  return compute_occupancy(
      device, {threads, kernel.registers, static_cast<std::int64_t>(kernel.shared_bytes + dynamic_shared_bytes)});
}

}  // namespace

std::optional<LaunchRefusal> check_launch(const request::Launch& launch, const binary::KernelInfo& kernel,
                                          const Device& device) {
  using enum Attribute;
  const DeviceFacts facts = facts_about(device);
  if (auto refusal = check_shape("grid", launch.grid, facts, {grid_x, grid_y, grid_z})) return refusal;
  if (auto refusal = check_shape("block", launch.block, facts, {block_x, block_y, block_z})) return refusal;
  if (launch.block.count() > static_cast<std::uint64_t>(facts[threads_per_block])) {
    return {{Error::invalid_configuration, fmt::format("its block has {} threads, and the most is {}",
                                                       launch.block.count(), facts[threads_per_block])}};
  }
  const int threads = static_cast<int>(launch.block.count());
  if (kernel.max_threads != 0 && threads > kernel.max_threads) {
    return {{Error::invalid_value,
             fmt::format("its block has {} threads, and its __launch_bounds__ allow {}", threads, kernel.max_threads)}};
  }
  if (launch.dynamic_shared_bytes > launch.dynamic_shared_limit) {
    return {
        {Error::invalid_value,
         fmt::format("it asks for {} bytes of dynamic shared memory, and may have {}; cudaFuncSetAttribute can raise "
                     "that as far as the device allows",
                     launch.dynamic_shared_bytes, launch.dynamic_shared_limit)}};
  }
  const Occupancy occupancy = occupancy_of(kernel, threads, launch.dynamic_shared_bytes, device);
  if (occupancy.blocks_per_sm == 0) return {{Error::out_of_resources, occupancy.refusal}};
  const std::uint64_t resident = std::uint64_t{1} * occupancy.blocks_per_sm * device.sm.count;
  if (launch.cooperative && launch.grid.count() > resident) {
    return {{Error::cooperative_launch_too_large,
             fmt::format("all {} blocks of a cooperative launch must be resident, and only {} fit", launch.grid.count(),
                         resident)}};
  }
  return std::nullopt;
}

int resident_blocks(const binary::KernelInfo& kernel, int threads, std::uint64_t dynamic_shared_bytes,
                    const Device& device) {
  if (kernel.max_threads != 0 && threads > kernel.max_threads) return 0;
  return occupancy_of(kernel, threads, dynamic_shared_bytes, device).blocks_per_sm;
}

int largest_block(const binary::KernelInfo& kernel, const Device& device) {
  int threads = device.sm.max_threads_per_block;
  if (kernel.max_threads != 0) threads = std::min(threads, kernel.max_threads);
  while (threads > 0 && resident_blocks(kernel, threads, 0, device) == 0)
    threads = (threads - 1) / kWarpSize * kWarpSize;
  return threads;
}

}  // namespace warpsim::runtime
