#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "core/gate.h"

namespace warpsim {

/// The warps of a scheduler with any number of them that wait for nothing but their gate and their turn: for each
/// gate, a bit per rank.
class ReadySets {
 public:
  explicit ReadySets(int ranks) : words_(divide_up(ranks, 64)), bits_((kGateCount + 1) * words_) {}

  void add(unsigned rank, int gate) {
    set_of(gate)[rank / 64] |= std::uint64_t{1} << rank % 64;
    ++counts_[gate];
    wanted_gates_ |= 1U << gate;
  }
  void remove(unsigned rank, int gate) {
    set_of(gate)[rank / 64] &= ~(std::uint64_t{1} << rank % 64);
    wanted_gates_ &= ~(static_cast<unsigned>(--counts_[gate] == 0) << gate);
  }
  void clear() {
    for (; wanted_gates_ != 0; wanted_gates_ &= wanted_gates_ - 1) {
      std::fill_n(set_of(std::countr_zero(wanted_gates_)), words_, 0);
    }
    counts_ = {};
  }

  /// Those whose gate is open; no words at all if there are none. Valid until the next call.
  std::span<const std::uint64_t> able_to_issue(const Gates& gates, Cycle now) {
    const std::uint64_t* found = nullptr;
    std::uint64_t* const united = set_of(kGateCount);
    for (unsigned rest = wanted_gates_; rest != 0; rest &= rest - 1) {
      const int gate = std::countr_zero(rest);
      if (gates[gate].opens_at() > now) continue;
      const std::uint64_t* more = set_of(gate);
      if (found != nullptr) {
        for (std::size_t word = 0; word < words_; ++word) united[word] = found[word] | more[word];
        more = united;
      }
      found = more;
    }
    return {found, found == nullptr ? 0 : words_};
  }

  /// When the first of their gates opens; kNever if there is none.
  [[nodiscard]] Cycle earliest(const Gates& gates) const {
    Cycle first = kNever;
    for (unsigned rest = wanted_gates_; rest != 0; rest &= rest - 1) {
      first = std::min(first, gates[std::countr_zero(rest)].opens_at());
    }
    return first;
  }

 private:
  std::uint64_t* set_of(int gate) { return bits_.data() + gate * words_; }

  unsigned wanted_gates_ = 0;
  std::size_t words_;
  std::vector<std::uint64_t> bits_;  ///< A set for each gate, and one to unite them in.
  std::array<int, kGateCount> counts_{};
};

}  // namespace warpsim
