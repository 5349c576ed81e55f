// Drives warps by hand, to see what each SM sees between merges and what the timing model is told.
#include <gmock/gmock.h>

#include <random>

#include "kernel/run_stream.h"
#include "sass/assemble.h"
#include "sass/pending_writes.h"
#include "sass/test_gpu.h"

namespace warpsim::sass {
namespace {

using testing::ElementsAre;

/// One warp on each of two SMs, with R2 pointing at a buffer of four words and R0 holding the block's index.
class TwoSms {
 public:
  explicit TwoSms(std::vector<Line> lines, unsigned threads = 1) : gpu_(with_prologue(std::move(lines))) {
    kernel = gpu_.module.make_kernel(gpu_.request("test", {2}, {threads}, {buffer_}), gpu_.device);
    const int slot = 0;
    for (int sm = 0; sm < 2; ++sm) {
      blocks_[sm] = kernel->start_block({static_cast<std::uint64_t>(sm), sm, sm, &slot});
      warp(sm).first();
      issue(sm, 2);
    }
  }

  WarpStream& warp(int sm) { return blocks_[sm]->warp(0); }
  const Step& issue(int sm, int count = 1) {
    for (int i = 0; i < count; ++i) warp(sm).issue(0, step_);
    return step_;
  }
  [[nodiscard]] std::vector<int> words() const { return gpu_.download<int>(buffer_); }

 private:
  static binary::Cubin with_prologue(std::vector<Line> lines) {
    lines.insert(lines.begin(), {"LDC.64 R2, c[0x0][0x210]", "S2R R0, SR_CTAID.X"});
    return assemble(lines);
  }

  TestGpu gpu_;
  Address buffer_ = gpu_.memory.allocate(16);

 public:
  std::unique_ptr<Kernel> kernel;

 private:
  std::array<std::unique_ptr<BlockStream>, 2> blocks_;
  Step step_;
};

TEST(Windows, AnSmSeesItsOwnStoresAtOnceAndOthersAfterTheMerge) {
  TwoSms chip({"IMAD.WIDE R4, R0, 0x4, R2", "IADD3 R1, R0, 0x1, RZ", "STG.E [R4.64], R1", "LDG.E.64 R6, [R2.64]",
               "IMAD R6, R7, 0xa, R6", "LDG.E.64 R8, [R2.64]", "IMAD R8, R9, 0xa, R8", "IMAD R6, R8, 0x64, R6",
               "STG.E [R4.64+0x8], R6"});
  for (const int sm : {0, 1}) chip.issue(sm, 5);
  EXPECT_THAT(chip.words(), ElementsAre(0, 0, 0, 0));
  chip.kernel->merge();
  for (const int sm : {0, 1}) chip.issue(sm, 4);
  chip.kernel->merge();
  EXPECT_THAT(chip.words(), ElementsAre(1, 2, 2101, 2120));
}

TEST(Windows, AtomicsCompleteInTheOrderOfSmsWhicheverRanFirst) {
  TwoSms chip({"IMAD.WIDE R4, R0, 0x4, R2", "IADD3 R1, R0, 0x5, RZ", "ATOMG.E.ADD.STRONG.GPU PT, R6, [R2.64], R1",
               "STG.E [R4.64+0x4], R6"});
  for (const int sm : {1, 0}) chip.issue(sm, 3);
  chip.kernel->merge();
  for (const int sm : {1, 0}) chip.issue(sm);
  chip.kernel->merge();
  EXPECT_THAT(chip.words(), ElementsAre(11, 0, 5, 0));
}

TEST(Windows, AWarpSpinsOnlyUntilMemoryChanges) {
  TwoSms chip({"ISETP.NE.AND P0, PT, R0, RZ, PT", "@P0 STG.E [R2.64+0x4], R0", "loop:", "LDG.E.STRONG.GPU R1, [R2.64]",
               "ISETP.EQ.AND P0, PT, R1, RZ, PT", "@P0 BRA `(loop)", "EXIT"});
  EXPECT_FALSE(chip.warp(0).spinning_on());
  chip.issue(0, 2000);
  EXPECT_TRUE(chip.warp(0).spinning_on());
  chip.issue(1, 2);
  chip.kernel->merge();
  EXPECT_FALSE(chip.warp(0).spinning_on());
  EXPECT_TRUE(chip.kernel->depends_on_timing());
}

TEST(Windows, ALoopThatCountsIsNotSpinning) {
  TwoSms chip({"loop:", "IADD3 R1, R1, 0x1, RZ", "BRA `(loop)"});
  for (int i = 0; i < 100; ++i) {
    chip.issue(0, 101);
    ASSERT_FALSE(chip.warp(0).spinning_on());
  }
}

TEST(Windows, OneLaneThatCountsKeepsItsWarpFromSpinning) {
  TwoSms chip(
      {"S2R R4, SR_LANEID", "ISETP.EQ.AND P0, PT, R4, 0x7, PT", "loop:", "@P0 IADD3 R1, R1, 0x1, RZ", "BRA `(loop)"},
      32);
  chip.issue(0, 20'000);
  EXPECT_FALSE(chip.warp(0).spinning_on());
}

TEST(Windows, AWaitWithADelayLoopInsideIsSpinning) {
  TwoSms chip({"poll:", "MOV R4, 0x14", "delay:", "IADD3 R4, R4, -0x1, RZ", "ISETP.NE.AND P0, PT, R4, RZ, PT",
               "@P0 BRA `(delay)", "LDG.E.STRONG.GPU R1, [R2.64]", "ISETP.EQ.AND P0, PT, R1, RZ, PT", "@P0 BRA `(poll)",
               "EXIT"});
  chip.issue(0, 20'000);
  EXPECT_TRUE(chip.warp(0).spinning_on());
}

TEST(Steps, DescribeGuardsAndGenericAddresses) {
  TwoSms chip({"S2R R1, SR_LANEID", "ISETP.LT.AND P0, PT, R1, 0x2, PT", "@P0 S2R R3, SR_SWINHI",
               "@P0 LEA R2, R1, 0x400, 0x2", "LD.E R4, [R2.64]", "@!PT LDS RZ, [RZ]"},
              3);
  const Step generic = chip.issue(0, 5);
  EXPECT_EQ(generic.enabled, 0b111U);
  EXPECT_EQ(generic.shared_lanes, 0b011U);
  EXPECT_EQ(generic.local_lanes, 0U);
  EXPECT_EQ(generic.addresses[1], 0x404U);
  const Step skipped = chip.issue(0);
  EXPECT_EQ(skipped.active, 0b111U);
  EXPECT_EQ(skipped.enabled, 0U);
}

TEST(Steps, ArithmeticMakesARunOnlyForACallerThatAllowsIt) {
  for (const bool allows : {false, true}) {
    TwoSms two({"S2R R4, SR_TID.X", "IADD3 R4, R4, 0x5, RZ", "IMAD R4, R4, 0x3, RZ", "STG.E [R2.64], R4"}, 3);
    ArithmeticRun run;
    if (allows) dynamic_cast<RunStream&>(two.warp(0)).allow_runs(run);
    two.issue(0);
    EXPECT_EQ(run.length, allows ? 2 : 0);
    EXPECT_EQ(run.lanes, allows ? 3 : 0);
    two.issue(0, allows ? 1 : 3);
    two.kernel->merge();
    EXPECT_EQ(two.words()[0], 15);
  }
}

TEST(Steps, ADivergedWarpArrivesAtABarrierWithItsLastLanes) {
  TwoSms chip({"S2R R1, SR_LANEID", "ISETP.LT.AND P0, PT, R1, 0x1, PT", "@P0 BRA `(other)", "BAR.SYNC 0x2, 0x40",
               "EXIT", "other:", "BAR.SYNC 0x2, 0x40", "EXIT"},
              32);
  EXPECT_FALSE(chip.issue(0, 4).barrier.arrives);
  const BarrierArrival last = chip.issue(0).barrier;
  EXPECT_TRUE(last.arrives && last.waits);
  EXPECT_EQ(last.id, 2);
  EXPECT_EQ(last.warps, 2);
}

bool add_words(const Access& access, const Row* operands, Row*) {
  for_each_lane(access.lanes,
                [&](int lane) { *reinterpret_cast<u32*>(access.base + access.offsets[lane]) += operands[0][lane]; });
  return true;
}

/// For one warp on one SM, pending writes must behave exactly like plain memory.
TEST(PendingWrites, MatchPlainMemoryUnderRandomStoresAtomicsAndLoads) {
  constexpr u32 kBytes = 8192;
  alignas(64) static std::array<std::byte, kBytes> memory;
  alignas(64) static std::array<std::byte, kBytes> expected;
  const auto& warp = *reinterpret_cast<const Warp*>(&memory);  // only its identity matters
  std::mt19937 random(3);
  PendingWrites pending;
  for (int step = 0; step < 50'000; ++step) {
    const u32 width = 1U << random() % 5;
    const u32 at = random() % (step % 2 == 0 ? kBytes : 256) / width * width;
    std::array<std::byte, 16> data{};
    const u32 action = random() % 1000;
    if (action == 0) {
      pending.merge();
      ASSERT_EQ(memory, expected);
    } else if (action < 50) {
      Access access{.offsets = {{at / 4 * 4}}, .base = memory.data(), .lanes = 1};
      Row& operand = pending.add_atomic(warp, access, add_words, nullptr).operands[0];
      operand[0] = random();
      access.base = expected.data();
      add_words(access, &operand, nullptr);
    } else if (action < 500) {
      for (std::byte& byte : data) byte = static_cast<std::byte>(random());
      pending.store(&memory[at], data.data(), width);
      std::memcpy(&expected[at], data.data(), width);
    } else {
      pending.read_range(warp, &memory[at], data.data(), width);
      ASSERT_EQ(std::memcmp(data.data(), &expected[at], width), 0) << "step " << step;
    }
  }
}

}  // namespace
}  // namespace warpsim::sass
