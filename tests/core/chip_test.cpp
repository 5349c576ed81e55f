// Block dispatch, barriers and the ways that a run ends.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/scripted_kernel.h"

namespace warpsim {
namespace {

ScriptedKernel one_result(std::uint32_t blocks, std::uint32_t threads) {
  return {blocks, threads, 1, {ScriptLine("FFMA").writes(1)}};
}

std::vector<Placement> placements_on(const Device& device, std::uint32_t blocks) {
  ScriptedKernel kernel = one_result(blocks, 32);
  Simulator(device, {}).run(kernel);
  return kernel.placements;
}

TEST(Dispatch, DealsBlocksInTurnAndSkipsMissingIds) {
  std::vector<int> ids;
  for (const Placement& placement : placements_on(textbook_with("sm: {count: 3, missing_ids: [1]}"), 6)) {
    ids.push_back(placement.sm_id);
  }
  EXPECT_EQ(ids, (std::vector{0, 2, 3, 0, 2, 3}));
}

TEST(Dispatch, AShuffleIsAPermutationThatItsSeedDecides) {
  const auto order = [](int seed) {
    std::vector<std::uint64_t> blocks;
    const Device device = textbook_with("launch: {order: shuffled, seed: " + std::to_string(seed) + "}");
    for (const Placement& placement : placements_on(device, 37)) blocks.push_back(placement.block);
    return blocks;
  };
  std::vector<std::uint64_t> in_order(37);
  std::iota(in_order.begin(), in_order.end(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(order(1), in_order));
  EXPECT_NE(order(1), in_order);
  EXPECT_NE(order(1), order(2));
  EXPECT_EQ(order(2), order(2));
}

TEST(Dispatch, TheLaunchRateAndOverheadBoundShortBlocks) {
  const Device device = textbook_with("sm.count: 4\nlaunch: {block_interval: 2.5, overhead: 1000}");
  EXPECT_EQ(run_on(device, one_result(401, 32)).cycles, 1000 + 400 * 2.5 + 22);
}

TEST(Dispatch, ABlockTakesAnothersPlaceAfterTheRefillLatency) {
  for (const int refill : {0, 7, 5000}) {
    const Device device =
        textbook_with("sm: {count: 3, max_blocks: 1}\nlaunch.refill_latency: " + std::to_string(refill));
    const KernelResult result = run_on(device, one_result(30, 32));
    EXPECT_EQ(result.cycles, 10 * 22 + 9 * refill);
    EXPECT_EQ(result.peak_blocks_per_sm, 1);
    EXPECT_EQ(result.sm_active_cycles, 30 * 22);
  }
}

TEST(Dispatch, ABlockThatCannotFitIsRefused) {
  EXPECT_EQ(run_on(textbook_with(""), one_result(1, 2048)).status, Status::cannot_launch);
}

TEST(Barriers, AllWarpsWaitForTheLastAndThenForTheLatency) {
  const Device device = textbook_with("sm: {schedulers: 1, barrier_latency: 30}");
  EXPECT_EQ(cycles_per_iteration(device, {1, 256, 50, {ScriptLine("BAR.SYNC")}}), 7 + 30);
}

TEST(Barriers, WarpsAtDifferentBarriersAreADeadlock) {
  ScriptedKernel kernel(2, 64, 1, {ScriptLine("BAR.SYNC")});
  kernel.adjust_barrier = [](int warp, BarrierArrival& arrival) { arrival.id = warp; };
  const KernelResult result = run_on(textbook_with("sm.max_blocks: 1"), kernel);
  EXPECT_EQ(result.status, Status::deadlock);
  EXPECT_NE(result.message.find("2 warps of block 0 wait for the rest of the block at a barrier"), std::string::npos);
  EXPECT_NE(result.message.find("Block 1 cannot start"), std::string::npos);
}

ScriptedKernel long_running() { return {1, 256, 1 << 30, {ScriptLine("LDG.E").writes(1).reads(1).at(fresh_words)}}; }

TEST(Ending, TheCycleLimitStopsThereWithEveryCycleBooked) {
  const KernelResult result = run_on(textbook_with(""), long_running(), {.max_cycles = 12345});
  EXPECT_EQ(result.status, Status::cycle_limit);
  EXPECT_EQ(result.cycles, 12345);
  EXPECT_EQ(std::accumulate(result.stalls.begin(), result.stalls.end(), std::int64_t{0}), 8 * 12345);
}

TEST(Ending, AnInterruptGivesAReport) {
  std::atomic<bool> stop = false;
  const SimulationOptions options{.interrupt = &stop, .on_progress = [&](const Progress&) { stop = true; }};
  const KernelResult result = run_on(textbook_with(""), long_running(), options);
  EXPECT_EQ(result.status, Status::interrupted);
  EXPECT_GT(result.warp_instructions, 0);
}

TEST(Threads, AnyNumberGivesTheSameResult) {
  const auto scattered = [](ScriptedAccess access) { return mix_bits(access.thread + access.iteration) % 4096 * 64; };
  const ScriptedKernel kernel(300, 64, 2,
                              {ScriptLine("LDG.E").writes(1).at(scattered), ScriptLine("BAR.SYNC"),
                               ScriptLine("STG.E").reads(1).at(fresh_words), ScriptLine("RED.E").at(scattered)});
  const Device device = load_device("h100", {.settings = {{"sm.max_blocks", "1"}}});
  const KernelResult one = run_on(device, kernel);
  for (const int threads : {2, 3, 7}) {
    const KernelResult many = run_on(device, kernel, {.threads = threads});
    EXPECT_EQ(many.cycles, one.cycles);
    EXPECT_EQ(many.stalls, one.stalls);
    EXPECT_EQ(many.memory, one.memory);
  }
}

}  // namespace
}  // namespace warpsim
