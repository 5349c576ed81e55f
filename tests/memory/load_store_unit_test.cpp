#include "memory/load_store_unit.h"

#include <gtest/gtest.h>

#include <random>

#include "device/load.h"

namespace warpsim {
namespace {

TEST(LoadStoreUnit, TheShortWayToTheBanksTakesAsLongAsTheGeneralOne) {
  std::mt19937 random(31);
  for (const char* preset : {"h100", "gtx480", "textbook"}) {
    const Device device = load_device(preset, {});
    const Launch launch;
    const AddressMap map(device);
    const LoadStoreUnit::Setup setup{device, launch, map, device.l1.size};
    LoadStoreUnit general(setup, 0);
    LoadStoreUnit quick(setup, 0);
    Cycle now = 0;
    for (int access = 0; access < 500; ++access) {
      constexpr std::array kOperations = {Operation::load, Operation::store, Operation::atomic};
      Instruction instruction;
      instruction.operation = kOperations[random() % kOperations.size()];
      instruction.space = Space::shared;
      instruction.width = static_cast<std::uint8_t>(4U << random() % 3);
      Step step;
      step.active = step.enabled = random() % 2 == 0 ? kAllLanes : static_cast<LaneMask>(random());
      const Address stride = instruction.width * (random() % 5);
      for (int lane = 0; lane < kWarpSize; ++lane) step.addresses[lane] = lane * stride;
      const int scheduler = static_cast<int>(random() % device.sm.schedulers);
      now = std::max(now + static_cast<Cycle>(random() % 8), general.room_at(scheduler));

      const LoadStoreUnit::Report expected = general.submit(instruction, step, 0, scheduler, now);
      const LoadStoreUnit::Report report = quick.submit_to_banks(instruction, step, scheduler, now);
      ASSERT_GT(expected.done, now) << preset;
      ASSERT_EQ(report.served, expected.served) << preset;
      ASSERT_EQ(report.done, expected.done) << preset;
      ASSERT_EQ(quick.room_at(scheduler), general.room_at(scheduler)) << preset;
    }
    EXPECT_EQ(quick.counters().shared_conflict_wavefronts, general.counters().shared_conflict_wavefronts);
    EXPECT_EQ(quick.bank_cycles(now), general.bank_cycles(now));
  }
}

TEST(ReplyQueue, ASlotIsFreeOnceTheRequestThatHeldItIsBack) {
  std::mt19937 random(32);
  for (const int slots : {1, 7, 300, 2000}) {
    ReplyQueue queue(slots, 1);
    std::vector<Cycle> replies;
    Cycle now = 0;
    for (int request = 0; request < 20'000; ++request) {
      const Cycle free_at = request < slots ? now : std::max(now, replies[request - slots]);
      queue.pass_time(now);
      ASSERT_EQ(std::max(now, queue.slot_free_at()), free_at) << slots;
      now = free_at + static_cast<Cycle>(random() % 2);
      // Spells of short and of long latency, so that the slots both run out and lie idle.
      replies.push_back(now + 1 + static_cast<Cycle>(random() % (request / 3000 % 2 == 0 ? 50 : 5000)));
      queue.answer(static_cast<std::uint32_t>(queue.add(now)), replies.back());
    }
  }
}

}  // namespace
}  // namespace warpsim
