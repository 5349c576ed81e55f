// The quick ways through the issue path must follow the same rules as the general ones.
#include <gtest/gtest.h>

#include <random>

#include "core/scripted_kernel.h"
#include "core/step_order.h"

namespace warpsim {
namespace {

std::vector<ScriptLine> random_script(std::mt19937& random) {
  constexpr std::array kOpcodes = {"FFMA", "FFMA", "IADD3", "IMAD", "MUFU", "DFMA", "BRA", "LDS", "LDG.E", "BAR.SYNC"};
  std::vector<ScriptLine> lines;
  for (unsigned left = 3 + random() % 12; left > 0; --left) {
    ScriptLine& line = lines.emplace_back(kOpcodes[random() % kOpcodes.size()]);
    const auto any_register = [&] { return static_cast<Register>(random() % 6); };
    const auto few_bits = [&] { return static_cast<std::uint8_t>(random() % 2 == 0 ? 0 : random() % 8); };
    line.writes(any_register()).reads(any_register()).reads(any_register()).reads(any_register());
    line.with({.stall = static_cast<std::uint8_t>(1 + random() % 6),
               .write_counter = static_cast<std::uint8_t>(random() % 2 == 0 ? random() % 3 : ControlBits::kNoCounter),
               .wait_mask = few_bits(),
               .reuse = few_bits()});
    const Address stride = 4U << random() % 6;
    if (line.instruction.space != Space::none) {
      line.at([stride](ScriptedAccess access) { return (access.thread + 999 * access.iteration) * stride; });
    }
  }
  return lines;
}

/// An H100's SM, without the fetch caches: what they hold depends on how far schedulers run ahead of each other.
Device random_device(std::mt19937& random) {
  constexpr std::array kPolicies = {"greedy_then_round_robin", "greedy_then_round_robin", "loose_round_robin",
                                    "greedy_then_oldest",      "greedy_then_youngest",    "two_level"};
  static const Device h100 = load_device("h100", {.settings = {{"l2.size", "2560 KiB"}}});
  Device device = h100;
  device.sm.instruction_cache.size = device.sm.constant_cache.size = 0;
  device.sm.schedulers = static_cast<int>(1 + random() % 2);
  device.sm.scheduler = kPolicies[random() % kPolicies.size()];
  device.sm.active_warps = static_cast<int>(1 + random() % 9);
  device.sm.issue_width = static_cast<int>(1 + random() % 2);
  device.sm.load_store.queue = static_cast<int>(1 + random() % 4);
  device.l1.misses_in_flight = static_cast<int>(4 + random() % 60);
  return device;
}

ScriptedKernel random_kernel(std::mt19937& random, const Device& device, std::uint32_t blocks) {
  const auto warps = static_cast<std::uint32_t>(device.sm.schedulers * (5 + random() % 12));
  ScriptedKernel kernel(blocks, warps * kWarpSize, 6, random_script(random));
  kernel.shape.architecture = device.compute_capability;
  kernel.shape.control_bits = random() % 3 != 0;
  return kernel;
}

void expect_same(const KernelResult& one, const KernelResult& other) {
  EXPECT_GT(one.warp_instructions, 0) << one.message;
  EXPECT_EQ(one.cycles, other.cycles);
  EXPECT_EQ(one.thread_instructions, other.thread_instructions);
  ASSERT_EQ(one.instructions.size(), other.instructions.size());
  for (std::size_t i = 0; i < one.instructions.size(); ++i) {
    EXPECT_EQ(one.instructions[i].stalls, other.instructions[i].stalls) << i;
  }
}

// With the empty slots a scheduler uses ReadySets, and without them ReadyLanes.
TEST(Shortcuts, SlotsThatStayEmptyChangeNothing) {
  std::mt19937 random(21);
  for (int trial = 0; trial < 150 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Device device = random_device(random);
    const ScriptedKernel kernel = random_kernel(random, device, 4);  // each block has an SM to itself
    device.sm.max_warps *= 2;
    device.sm.max_blocks = 4;  // too few to take more of L1 for their shared memory
    const KernelResult roomy = run_on(device, kernel);
    device.sm.max_blocks = 1;
    expect_same(roomy, run_on(device, kernel));
  }
}

TEST(Shortcuts, ARunIsTimedLikeItsInstructions) {
  std::mt19937 random(22);
  for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Device device = random_device(random);
    device.sm.count = 1;
    device.sm.missing_ids.clear();
    ScriptedKernel kernel = random_kernel(random, device, 5);
    const SimulationOptions options{.max_cycles = trial % 2 == 0 ? 100'000'000 : device.launch.overhead + 500};
    const KernelResult one_by_one = run_on(device, kernel, options);
    kernel.offers_runs = true;
    expect_same(one_by_one, run_on(device, kernel, options));
  }
}

TEST(Shortcuts, SchedulersStepInOrderOfTimeAndThenOfTurn) {
  std::mt19937 random(23);
  for (int count = 1; count <= 9; ++count) {
    StepOrder steps(count);
    std::vector<Cycle> times(count, kNever);
    int first = 0;
    for (int change = 0; change < 200; ++change) {
      const int changed = static_cast<int>(random() % count);
      steps.set(changed, times[changed] = static_cast<Cycle>(random() % 5));
      if (random() % 4 == 0) steps.go_first(first = static_cast<int>(random() % (count + 1)));
      std::vector<int> order(count);
      for (int turn = 0; turn < count; ++turn) order[turn] = (first + turn) % count;
      std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return times[a] < times[b]; });
      const StepOrder::Earliest earliest = steps.earliest();
      ASSERT_EQ(earliest.scheduler, order[0]);
      ASSERT_EQ(earliest.cycle, times[order[0]]);
      ASSERT_EQ(earliest.runner_up, count > 1 ? times[order[1]] : kNever);
    }
  }
}

TEST(Shortcuts, AGateCanStayClosedForLongerThanSixteenBitsCount) {
  constexpr int kWarps = 3;
  constexpr int kEach = 4;
  constexpr int kCycles = 100'000;  // that the load-store unit takes for one access
  Device device = textbook_with("sm.schedulers: 1\nsm.load_store.queue: 1");
  device.sm.load_store.lanes = double{kWarpSize} / kCycles;
  const KernelResult result = run_on(device, {1, kWarps * kWarpSize, kEach, {ScriptLine("STS").at(fresh_words)}});
  // Access n starts at n x kCycles, and only then can access n + 1 issue. Each warp waits until its last one does.
  int waited = 0;
  for (int last = kWarps * (kEach - 1); last < kWarps * kEach; ++last) waited += (last - 1) * kCycles;
  EXPECT_NEAR(stalled(result, Stall::mio_throttle), waited, 4 * kWarps * kEach);
  EXPECT_LT(stalled(result, Stall::not_selected), kWarps * kWarps * kEach);
}

}  // namespace
}  // namespace warpsim
