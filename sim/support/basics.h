// The vocabulary that every layer shares.
#pragma once

#include <cstdint>
#include <limits>

namespace warpsim {

/// SM clock cycles; on compute capability 1.x and 2.x, cycles of the shader clock.
using Cycle = std::int64_t;
using Address = std::uint64_t;
/// Bit i is lane i.
using LaneMask = std::uint32_t;

constexpr int kWarpSize = 32;
constexpr LaneMask kAllLanes = 0xffffffffU;
/// Later than any run lasts, and small enough to add to.
constexpr Cycle kNever = Cycle{1} << 46;
/// A rate with no limit. Counts with no limit are 0.
constexpr double kUnlimited = std::numeric_limits<double>::infinity();

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  [[nodiscard]] constexpr std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  /// The coordinates of a linear index; x varies fastest.
  [[nodiscard]] constexpr Dim3 unflatten(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
  bool operator==(const Dim3&) const = default;
};

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, T unit) {
  return divide_up(value, unit) * unit;
}

/// A fixed, well-mixed permutation of 64-bit words (the SplitMix64 finaliser).
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

}  // namespace warpsim
