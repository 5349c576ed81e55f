#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "kernel/kernel.h"

namespace warpsim {

struct IssuedStep {
  Instruction instruction;
  Step step;

  /// Those of the enabled lanes, in order.
  [[nodiscard]] std::vector<Address> addresses() const {
    std::vector<Address> enabled;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      if (instruction.space != Space::none && (step.enabled >> lane & 1) != 0) enabled.push_back(step.addresses[lane]);
    }
    return enabled;
  }
};

/// For a kernel whose warps do not wait for each other.
inline std::vector<IssuedStep> steps_of(Kernel& kernel, std::uint64_t block = 0, int warp = 0) {
  const std::vector<int> slots(kernel.launch().warps_per_block());
  const auto stream = kernel.start_block({.block = block, .warp_slots = slots.data()});
  std::vector<IssuedStep> steps;
  for (const Instruction* next = stream->warp(warp).first(); next != nullptr;) {
    steps.push_back({*next});
    next = stream->warp(warp).issue(0, steps.back().step);
  }
  return steps;
}

/// Every warp does the same kinds of thing with the same lanes and addresses. `actual` may add an exit to each.
inline void expect_same_accesses(Workload& actual, Workload& expected) {
  const auto essence = [](const IssuedStep& issued) {
    const Instruction& what = issued.instruction;
    const bool addressed = what.space != Space::constant;  // Accel-Sim's format has no constant addresses
    return std::tuple(what.operation, what.operation == Operation::arithmetic ? what.pipe : Pipe{}, what.space,
                      what.width, issued.step.enabled, addressed ? issued.addresses() : std::vector<Address>());
  };
  while (const auto wanted = expected.next()) {
    const auto kernel = actual.next();
    ASSERT_NE(kernel, nullptr);
    const Launch& launch = wanted->launch();
    ASSERT_EQ(std::tie(kernel->launch().name, kernel->launch().grid, kernel->launch().block),
              std::tie(launch.name, launch.grid, launch.block));
    for (std::uint64_t block = 0; block < launch.grid.count(); ++block) {
      for (int warp = 0; warp < launch.warps_per_block(); ++warp) {
        const std::vector<IssuedStep> steps = steps_of(*wanted, block, warp);
        std::vector<IssuedStep> found = steps_of(*kernel, block, warp);
        if (found.back().instruction.pipe == Pipe::branch) found.pop_back();
        ASSERT_TRUE(std::ranges::equal(found, steps, {}, essence, essence)) << block << " " << warp;
      }
    }
  }
  EXPECT_EQ(actual.next(), nullptr);
}

/// A bit of everything that a YAML trace can do, in two launches.
constexpr const char* kMixedTrace = R"(
kernel: mixed
grid: [3, 2]
block: 80
registers: 20
arrays:
  x: {type: f32x4, count: 1 << 16}
  tile: {type: f32, count: 2048, space: shared}
  stack: {type: f64, count: 8, space: local}
  table: {type: f32, count: 64, space: constant}
  bins: {type: u32, count: 16}
program:
  - repeat: 3 + warp
    as: i
    do:
      - v[i] = load x[hash(gid, i) % (1 << 16)]
      - store tile[tid * 8 + i], v[i]
  - barrier
  - a = load tile[lane]
  - if: lane % 3 == 0
    then:
      - store stack[lane % 8], a
    else:
      - a = sfu a
  - k = load table[warp]
  - b = atomic bins[lane % 16], k
  - c = dfma a, b
  - d = shuffle c
  - store x[gid], d
---
kernel: second
grid: 5
block: 64
arrays:
  x: {type: f32x4, count: 1 << 16}
program:
  - a = load x[gid]
  - a = ffma a
)";

}  // namespace warpsim
