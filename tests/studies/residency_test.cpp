// Which blocks, warps and lanes are on the chip together. The expected values follow from NVIDIA's published rules.
#include <numeric>
#include <set>
#include <utility>

#include "studies/run_trace.h"

namespace warpsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Study04, FiveBlockSizesFillAFermiSm) {
  const Device device = load_device("gt520");
  const auto with_block = [&](unsigned threads) { return run_trace("block-size", device, {.block = Dim3{threads}}); };
  for (const unsigned threads : {192, 256, 384, 512, 768}) {
    const KernelResult kernel = with_block(threads);
    EXPECT_EQ(kernel.occupancy.occupancy_pct, 100);
    EXPECT_EQ(kernel.peak_warps_per_sm, 48);
  }
  for (const auto& [threads, limit] : std::map<unsigned, std::string>{{128, "blocks"}, {1024, "warps"}}) {
    const Occupancy occupancy = with_block(threads).occupancy;
    EXPECT_NEAR(occupancy.occupancy_pct, 66.7, 0.05);
    EXPECT_THAT(occupancy.limited_by, ElementsAre(limit));
  }
}

TEST(Study05, WaitingForABlockThatCannotStartIsADeadlock) {
  const Device device = load_device("gt520");
  EXPECT_EQ(run_trace("wait-for-last-block", device).status, Status::finished);
  const KernelResult stuck = run_trace("wait-for-last-block", device, {.grid = Dim3{9}});
  EXPECT_EQ(stuck.status, Status::deadlock);
  EXPECT_THAT(stuck.message,
              testing::AllOf(HasSubstr("blocks 0 to 7"), HasSubstr("flags[0]"), HasSubstr("Block 8 cannot start")));
  EXPECT_LT(stuck.cycles - stuck.launch_cycles, 20 * device.dram.latency);
}

TEST(Study05, AShuffleExposesCodeThatReliesOnBlockOrder) {
  EXPECT_EQ(run_trace("wait-for-previous-block", load_device("gt520")).status, Status::finished);
  EXPECT_EQ(run_trace("wait-for-previous-block", load_device("gt520", {{{"launch.order", "shuffled"}}})).status,
            Status::deadlock);
}

TEST(Study06, BanksAndCoalescingGoByHalfWarpOnlyOnTheFirstGeneration) {
  const auto counters = [](const char* device, int gap) {
    return run_trace("half-warps", load_device(device), {{{"gap", gap}}}).memory;
  };
  for (const int gap : {16, 32}) {
    EXPECT_EQ(counters("gtx280", gap).shared_load_wavefronts, 2);
    EXPECT_EQ(counters("gtx280", gap).global_load_transactions, 2);
    EXPECT_EQ(counters("gtx480", gap).shared_load_wavefronts, gap / 16);
    EXPECT_EQ(counters("gtx480", gap).global_load_transactions, gap / 16);
  }
}

TEST(Study06, AStrideConflictsByItsCommonFactorWithTheBanks) {
  for (const int stride : {1, 2, 3, 8, 32}) {
    const auto passes = [&](const char* device) {
      const KernelResult kernel = run_trace("bank-stride", load_device(device), {{{"stride", stride}, {"steps", 1}}});
      return kernel.memory.shared_load_wavefronts / (kernel.threads_started / kWarpSize);
    };
    EXPECT_EQ(passes("8800gtx"), 2 * std::gcd(stride, 16));
    EXPECT_EQ(passes("gtx480"), std::gcd(stride, 32));
  }
}

TEST(Study06, AMisalignedLoadCostsWhatTheProgrammingGuideShows) {
  for (const auto& [device, transactions] : std::map<std::string, int>{{"8800gtx", 32}, {"gtx280", 3}, {"gtx480", 2}}) {
    const KernelResult kernel = run_trace("strided-load", load_device(device), {{{"offset", 1}}, Dim3{1}, Dim3{32}});
    EXPECT_EQ(kernel.memory.global_load_transactions, transactions) << device;
  }
}

TEST(Study06, BranchingGoesByWholeWarpEverywhere) {
  for (const char* name : {"8800gtx", "gtx280", "gtx480", "h100"}) {
    const Device device = load_device(name, {.settings = {{"sm.count", "1"}}});
    const auto cycles = [&](int group) { return busy_cycles(run_trace("divergence", device, {{{"group", group}}})); };
    EXPECT_THAT(cycles(16), within(0.05, 2 * cycles(32))) << name;
    EXPECT_EQ(cycles(16), cycles(1)) << name;
  }
}

TEST(Study06, AWarpInstructionTakesFourCyclesOnEightLanesAndTwoOnSixteen) {
  for (const auto& [name, cycles] : std::map<std::string, int>{{"gtx280", 4}, {"gtx480", 2}}) {
    const Device device = load_device(name, {.settings = {{"sm.count", "1"}}});
    const KernelResult kernel = run_trace("ffma-chains", device, {{{"chains", 4}}, {}, Dim3{512}});
    EXPECT_THAT(busy_cycles(kernel) * device.sm.schedulers / static_cast<double>(kernel.warp_instructions),
                within(0.02, cycles));
  }
}

TEST(Study07, OnlyTheThreadsThatFitEverStart) {
  const KernelResult kernel = run_trace("thread-census", load_device("gtx280"), {}, {.max_cycles = 50'000});
  EXPECT_EQ(kernel.status, Status::cycle_limit);
  EXPECT_EQ(kernel.grid.count() * kernel.block.count(), 512'000U);
  EXPECT_EQ(kernel.threads_started, 30'720);
}

TEST(Study08, FourBlocksLeaveMostOfTheChipEmpty) {
  const Device device = load_device("9800gt");
  const KernelResult four = run_trace("four-blocks", device);
  EXPECT_EQ(four.occupancy.occupancy_pct, 100);
  EXPECT_NEAR(four.achieved_occupancy_pct, 25, 0.5);
  EXPECT_EQ(four.sms_used, 4);
  const auto cycles = [&](unsigned blocks) {
    return busy_cycles(run_trace("four-blocks", device, {.grid = Dim3{blocks}}));
  };
  EXPECT_THAT(cycles(14), within(0.02, cycles(1)));
  EXPECT_GT(cycles(15), 1.5 * cycles(14));
}

TEST(Study08, FiftySixBlocksFillA9800GtAnd150AGtx280) {
  for (const auto& [name, blocks] : std::map<std::string, int>{{"9800gt", 56}, {"gtx280", 150}}) {
    const WorkloadOverrides endless{{{"steps", 1'000'000}}, Dim3{200}};
    EXPECT_EQ(run_trace("four-blocks", load_device(name), endless, {.max_cycles = 20'000}).blocks_started, blocks);
  }
}

TEST(Study09, ScratchNeedsASectionPerSmIdNotPerSm) {
  const Device device = load_device("c2070");
  EXPECT_EQ(device.sm.id_count(), 15);
  EXPECT_EQ(run_trace("sm-scratch", device).status, Status::finished);
  const KernelResult short_of_one = run_trace("sm-scratch", device, {{{"sections", 14}}});
  EXPECT_EQ(short_of_one.status, Status::fault);
  EXPECT_THAT(short_of_one.message, HasSubstr("'scratch'"));
  const Device gap_at_end = load_device("c2070", {{{"sm.missing_ids", "14"}}});
  EXPECT_EQ(run_trace("sm-scratch", gap_at_end, {{{"sections", 14}}}).status, Status::finished);
}

TEST(Study09, AWarpSlotHoldsOneWarpAtATimeAndIsReused) {
  const KernelResult kernel =
      run_trace("sm-scratch", load_device("c2070"), {{{"slots", 48}}}, {.timeline = TimelineWindow{0, 1'000'000}});
  ASSERT_EQ(kernel.status, Status::finished);
  std::map<int, std::map<std::pair<std::uint64_t, int>, std::pair<Cycle, Cycle>>> lives_by_slot;
  for (const TimelineSpan& span : kernel.timeline) {
    auto& life = lives_by_slot[span.warp_slot].try_emplace({span.block, span.warp}, span.start, span.end).first->second;
    life = {std::min(life.first, span.start), std::max(life.second, span.end)};
  }
  EXPECT_EQ(lives_by_slot.size(), 48U);
  EXPECT_GT(lives_by_slot[0].size(), 1U);
  for (const auto& [slot, lives] : lives_by_slot) {
    std::set<std::pair<Cycle, Cycle>> in_order;
    for (const auto& [warp, life] : lives) in_order.insert(life);
    Cycle free_at = 0;
    for (const auto& [start, end] : in_order) EXPECT_GE(start, std::exchange(free_at, end)) << "slot " << slot;
  }
}

}  // namespace
}  // namespace warpsim
