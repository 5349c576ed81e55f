// The lane loop that all arithmetic shares. An instruction states what one lane computes, and the types of that
// function's parameters and result say how operands are read and written. The loops are written to vectorise.
#pragma once

#include <cmath>
#include <utility>

#include "sass/warp.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WARPSIM_LANE_LOOP(lane) _Pragma("GCC unroll 4") for (int lane = 0; lane < kWarpSize; ++lane)

namespace warpsim::sass {

/// False on other processors, or if WARPSIM_NO_AVX2 is set. Results are the same either way.
bool use_avx2();

#if defined(__x86_64__)
template <Handler Body>
[[gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]] void run_with_avx2(Warp& warp, const Op& op) {
  Body(warp, op);
}

/// The handler, compiled for the widest vectors that this processor has.
template <Handler Body>
Handler vectorised() {
  return use_avx2() ? run_with_avx2<Body> : Body;
}
#else
template <Handler Body>
Handler vectorised() {
  return Body;
}
#endif

inline constexpr Row kLaneBits = [] {
  Row bits{};
  for (int lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

constexpr u32 kCanonicalNan = 0x7fffffffU;

template <class T = u32>
constexpr T mask_if(bool condition) {
  return T{0} - T{condition};
}

/// A choice made with bit operations, which vectorises where a branch would not.
template <class T>
constexpr T pick(bool condition, T yes, T no) {
  using Bits = std::conditional_t<sizeof(T) == 8, u64, u32>;
  const Bits mask = mask_if<Bits>(condition);
  return std::bit_cast<T>((std::bit_cast<Bits>(yes) & mask) | (std::bit_cast<Bits>(no) & ~mask));
}

constexpr u64 join_words(u32 low, u32 high) { return u64{high} << 32 | low; }

template <class Test>
LaneMask lanes_where(Test test) {
  LaneMask lanes = 0;
  WARPSIM_LANE_LOOP(lane) lanes |= kLaneBits[lane] & mask_if(test(lane));
  return lanes;
}

/// Lanes go in groups of a vector's worth.
constexpr int kGroupLanes = 8;

/// Copies in whole vectors. memcpy would use narrower stores, from which the host cannot forward a wide load.
template <int kLanes = kWarpSize>
void copy_words(void* to, const void* from) {
  using Group [[gnu::vector_size(4 * kGroupLanes), gnu::aligned(4), gnu::may_alias]] = u32;
#pragma GCC unroll 4
  for (int i = 0; i < kLanes / kGroupLanes; ++i) static_cast<Group*>(to)[i] = static_cast<const Group*>(from)[i];
}

/// Returns the register itself where it can, and otherwise fills `scratch`.
inline const Row& read_row(const Warp& warp, Source source, Row& scratch) {
  if (source.kind <= Source::Kind::literal) [[likely]] {
    return warp.rows[static_cast<int>(source.kind)][source.index];
  }
  const BitChange change = bit_change(source.change);
  if (source.kind == Source::Kind::uniform) {
    const u32 value = change(warp.uniforms[source.index]);
    WARPSIM_LANE_LOOP(lane) scratch[lane] = value;
  } else {
    Row row;
    copy_words(&row, &warp.rows[0][source.index]);
    WARPSIM_LANE_LOOP(lane) scratch[lane] = change(row[lane]);
  }
  return scratch;
}

inline u32 read_lane(const Warp& warp, Source source, int lane) {
  if (source.kind == Source::Kind::literal) return warp.rows[1][source.index][0];
  const bool uniform = source.kind == Source::Kind::uniform;
  return bit_change(source.change)(uniform ? warp.uniforms[source.index] : warp.rows[0][source.index][lane]);
}

inline void write_lanes(Row& to, const Row& values, LaneMask lanes) {
  if (lanes == kAllLanes) [[likely]] {
    copy_words(&to, &values);
  } else {
    WARPSIM_LANE_LOOP(lane) to[lane] = pick((lanes & kLaneBits[lane]) != 0, values[lane], to[lane]);
  }
}

/// Writes one word of the destination. A uniform register takes the value of the first enabled lane.
inline void write_row(Warp& warp, const Op& op, const Row& values, int word = 0) {
  if (op.destination.kind == Destination::Kind::general) [[likely]] {
    write_lanes(warp.rows[0][op.destination.index + word], values, warp.enabled);
  } else if (op.destination.kind == Destination::Kind::uniform) {
    warp.uniforms[op.destination.index + word] = values[first_lane(warp.enabled)];
  }
}

inline void write_broadcast(Warp& warp, const Op& op, u32 value, int word = 0) {
  Row values;
  WARPSIM_LANE_LOOP(lane) values[lane] = value;
  write_row(warp, op, values, word);
}

/// One operand, read as 32-bit or 64-bit values or, for bool, as a predicate.
template <class T>
class Input {
 public:
  static constexpr int kSources = sizeof(T) == 8 ? 2 : 1;

  Input(const Warp& warp, const Source* sources) {
    for (int word = 0; word < kSources; ++word) rows_[word] = &read_row(warp, sources[word], scratch_[word]);
  }
  Input(const Input&) = delete;

  T operator[](int lane) const {
    if constexpr (kSources == 2) {
      return std::bit_cast<T>(join_words((*rows_[0])[lane], (*rows_[1])[lane]));
    } else {
      return std::bit_cast<T>((*rows_[0])[lane]);
    }
  }

 private:
  std::array<const Row*, kSources> rows_;
  std::array<Row, kSources> scratch_;
};

template <>
class Input<bool> {
 public:
  static constexpr int kSources = 1;

  Input(const Warp& warp, const Source* sources) : lanes_(warp.predicate(*sources)) {}
  bool operator[](int lane) const { return (lanes_ & kLaneBits[lane]) != 0; }

 private:
  LaneMask lanes_;
};

/// A sum, and how many times it overflowed. One overflow sets the first predicate result, and two the second too.
template <class T>
struct Carried {
  T value;
  u32 carries = 0;

  constexpr Carried operator+(T addend) const { return {value + addend, carries + (value + addend < addend)}; }
};

/// 64 bits as two words, which vectorise better than one number.
struct WordPair {
  u32 low;
  u32 high;
};

/// The results of all lanes. A float NaN becomes the one that the hardware produces.
template <class T>
class Output {
 public:
  void set(int lane, T value) {
    if constexpr (std::is_same_v<T, float>) {
      rows_[0][lane] = pick(std::isnan(value), kCanonicalNan, std::bit_cast<u32>(value));
    } else if constexpr (std::is_same_v<T, WordPair>) {
      rows_[0][lane] = value.low;
      rows_[1][lane] = value.high;
    } else if constexpr (sizeof(T) == 8) {
      rows_[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
      rows_[1][lane] = static_cast<u32>(std::bit_cast<u64>(value) >> 32);
    } else {
      rows_[0][lane] = std::bit_cast<u32>(value);
    }
  }
  void write(Warp& warp, const Op& op) const {
    write_row(warp, op, rows_[0]);
    if constexpr (sizeof(T) == 8) write_row(warp, op, rows_[1], 1);
  }

 private:
  std::array<Row, sizeof(T) / 4> rows_;
};

template <class T>
class Output<Carried<T>> {
 public:
  void set(int lane, Carried<T> sum) {
    values_.set(lane, sum.value);
    carries_[lane] = sum.carries;
  }
  void write(Warp& warp, const Op& op) const {
    values_.write(warp, op);
    for (u32 which = 0; which < 2; ++which) {
      if (op.predicate_results[which] == kDiscardedPredicate) continue;
      warp.set_predicate(op.predicate_results[which], lanes_where([&](int lane) { return carries_[lane] > which; }));
    }
  }

 private:
  Output<T> values_;
  Row carries_;
};

namespace lane_loop {

template <class... Arguments>
constexpr int first_source(std::size_t argument) {
  constexpr std::array<int, sizeof...(Arguments)> kCounts = {Input<Arguments>::kSources...};
  int first = 0;
  for (std::size_t i = 0; i < argument; ++i) first += kCounts[i];
  return first;
}

template <class Function, class... Arguments>
auto apply(Warp& warp, const Op& op, Function function, const Input<Arguments>&... inputs) {
  using Result = decltype(function(inputs[0]...));
  if constexpr (std::is_same_v<Result, bool>) {
    return lanes_where([&](int lane) { return function(inputs[lane]...); });
  } else {
    Output<Result> output;
    WARPSIM_LANE_LOOP(lane) output.set(lane, function(inputs[lane]...));
    output.write(warp, op);
  }
}

template <class Function, class Result, class... Arguments>
auto run(Warp& warp, const Op& op, Function function, Result (Function::*)(Arguments...) const) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return apply(warp, op, function, Input<Arguments>(warp, &op.sources[first_source<Arguments...>(Index)])...);
  }
  (std::index_sequence_for<Arguments...>{});
}

}  // namespace lane_loop

/// Applies a lambda to the sources of every lane and writes the destination. If the lambda returns bool, the lanes
/// where it is true are returned instead. Lanes that are not enabled are computed too, so it must be harmless.
template <class Function>
auto each_lane(Warp& warp, const Op& op, Function function) {
  return lane_loop::run(warp, op, function, &Function::operator());
}

}  // namespace warpsim::sass
