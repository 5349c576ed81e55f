#pragma once

#include <algorithm>
#include <array>

#include "kernel/instruction.h"

namespace warpsim {

/// One scheduler's register banks, each with a single read port, and the operand reuse cache in front of them.
class RegisterPorts {
 public:
  static constexpr int kMaxBanks = 8;

  explicit RegisterPorts(int banks) : banks_(std::min(banks, kMaxBanks)) {}

  /// Reads the sources of a fixed-latency instruction. Returns the cycles for which that holds the pipeline up.
  int read(const Instruction& instruction, int warp_slot, Cycle now) {
    return banks_ == 2 ? read_from(2, instruction, warp_slot, now) : read_from(banks_, instruction, warp_slot, now);
  }

  [[nodiscard]] std::int64_t busiest_bank_reads() const { return *std::max_element(reads_.begin(), reads_.end()); }

 private:
  /// An instruction's reads must be over this many cycles after its issue.
  static constexpr int kReadWindow = 2;
  static constexpr int kSlots = 3;

  [[gnu::always_inline]] int read_from(unsigned banks, const Instruction& instruction, int warp_slot, Cycle now) {
    if (banks == 0 || (instruction.slots[0].count | instruction.slots[1].count | instruction.slots[2].count) == 0)
      return 0;
    std::uint64_t reads_per_bank = 0;  // a byte each
    for (int slot = 0; slot < kSlots; ++slot) {
      const RegisterRange range = instruction.slots[slot];
      if (range.count == 0) continue;
      // One read serves every slot that names the register.
      const bool repeated = slot > 0 && (range == instruction.slots[slot - 1] || range == instruction.slots[0]);
      const bool keep = (instruction.control.reuse >> slot & 1) != 0;
      const std::uint64_t per_bank = divide_up<unsigned>(range.count, banks);
      for (unsigned reg = range.first; reg < range.first + std::min<unsigned>(range.count, banks); ++reg) {
        const std::uint32_t key = (warp_slot + 1) << 8 | reg;
        std::uint32_t& cached = cache_[reg % banks][slot];
        reads_per_bank += (cached != key && !repeated ? per_bank : 0) << 8 * (reg % banks);
        cached = keep ? key : 0;
      }
    }
    // A wide instruction spends several cycles in its pipe, and reads over all of them.
    const Cycle deadline = now + std::max<int>(kReadWindow, instruction.slots[0].count > 1 ? 2 * kReadWindow : 0);
    Cycle last = deadline;
    for (unsigned bank = 0; bank < banks; ++bank, reads_per_bank >>= 8) {
      const auto reads = static_cast<Cycle>(reads_per_bank & 0xff);
      reads_[bank] += reads;
      free_[bank] = std::max(free_[bank], now) + reads;
      last = std::max(last, reads != 0 ? free_[bank] : 0);
    }
    return static_cast<int>(last - deadline);
  }

  unsigned banks_;
  std::array<Cycle, kMaxBanks> free_{};
  std::array<std::int64_t, kMaxBanks> reads_{};
  std::array<std::array<std::uint32_t, kSlots>, kMaxBanks> cache_{};
};

}  // namespace warpsim
