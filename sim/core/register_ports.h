#pragma once

#include <algorithm>
#include <array>

#include "kernel/instruction.h"

namespace warpsim {

/// One scheduler's register banks, each with a single read port, and the operand reuse cache in front of them.
///
/// A word describes two banks, with a byte for each of their three operand slots, so that all six compare at once.
class RegisterPorts {
 public:
  static constexpr int kMaxBanks = 8;

  /// What a fixed-latency instruction asks of the banks.
  class Reads {
   public:
    Reads() = default;
    Reads(const Instruction& instruction, int banks);
    [[nodiscard]] bool empty() const { return pair_count_ == 0; }

   private:
    friend class RegisterPorts;
    struct Pair {
      std::uint64_t registers = 0;  ///< Each plus one, so that 0 is none.
      std::uint64_t cycles = 0;     ///< That reading it takes, unless it is cached.
      std::uint64_t replaced = 0;   ///< All ones.
      std::uint64_t kept = 0;       ///< The register again, if it stays in the cache.
    };

    std::uint8_t pair_count_ = 0;
    std::uint8_t window_ = 0;  ///< Its reads must be over this many cycles after its issue.
    bool keeps_any_ = false;
    std::array<Pair, kMaxBanks / 2> pairs_;
  };

  /// Returns the cycles for which the reads hold the pipeline up.
  [[gnu::always_inline]] int read(const Reads& reads, int warp_slot, Cycle now) {
    // The cache holds one warp's operands.
    const std::uint64_t own = warp_slot == cache_owner_ ? ~std::uint64_t{0} : 0;
    const std::uint64_t surviving = reads.keeps_any_ ? own : ~std::uint64_t{0};
    cache_owner_ = reads.keeps_any_ ? warp_slot : cache_owner_;
    const Cycle deadline = now + reads.window_;
    Cycle last = std::max(deadline, read_pair(reads.pairs_[0], pairs_[0], own, surviving, now));
    for (int pair = 1; pair < reads.pair_count_; ++pair) [[unlikely]] {
        last = std::max(last, read_pair(reads.pairs_[pair], pairs_[pair], own, surviving, now));
      }
    return static_cast<int>(last - deadline);
  }

  [[nodiscard]] std::int64_t busiest_bank_reads() const;

 private:
  struct BankPair {
    std::uint64_t cache = 0;
    std::array<Cycle, 2> free{};
    std::array<std::int64_t, 2> reads{};
  };

  /// Returns when the last read is over; 0 if there is none.
  [[gnu::always_inline]] static Cycle read_pair(const Reads::Pair& wanted, BankPair& banks, std::uint64_t own,
                                                std::uint64_t surviving, Cycle now) {
    constexpr std::uint64_t kLow = 0x7f7f7f7f7f7f7f7fULL;
    const std::uint64_t differences = (banks.cache & own) ^ wanted.registers;
    const std::uint64_t misses = ((((differences & kLow) + kLow) | differences) & ~kLow) >> 7;
    const std::uint64_t sums = (wanted.cycles & misses * 0xff) * 0x010101;
    banks.cache = (banks.cache & surviving & ~wanted.replaced) | wanted.kept;
    Cycle last = 0;
    for (int bank = 0; bank < 2; ++bank) {
      const auto cycles = static_cast<Cycle>(sums >> (32 * bank + 16) & 0xff);
      banks.reads[bank] += cycles;
      banks.free[bank] = std::max(banks.free[bank], now) + cycles;
      last = std::max(last, banks.free[bank] & -Cycle{cycles != 0});
    }
    return last;
  }

  int cache_owner_ = -1;
  std::array<BankPair, kMaxBanks / 2> pairs_;
};

}  // namespace warpsim
