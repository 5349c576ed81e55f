#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/gate.h"
#include "support/basics.h"
#include "support/host_vectors.h"

// A loop that is unrolled first is no longer vectorised.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WARPSIM_RANK_LOOP(rank) _Pragma("GCC unroll 1") for (int rank = 0; rank < kRanks; ++rank)

namespace warpsim {

/// When each warp of a scheduler with few of them can issue. A rank has a lane of one host vector, so that all are
/// looked at in one step, and a warp needs no waking when its wait ends.
///
/// Lanes hold 16-bit times, from an origin that `restart` moves up to their reach.
class ReadyLanes {
 public:
  static constexpr int kRanks = 16;
  static constexpr Cycle kReach = 0x7ffe;

  ReadyLanes() { restart(0); }

  /// Empties every lane.
  void restart(Cycle origin) {
    origin_ = origin;
    earliest_.fill(kEmpty);
    due_.fill(0);
    needing_.fill(0);
  }
  [[nodiscard]] Cycle origin() const { return origin_; }
  [[nodiscard]] Cycle reach() const { return origin_ + kReach; }

  /// For an empty lane, and a warp whose own waits end at `due`. Its gate lets it issue at `earliest`, which is within
  /// reach.
  [[gnu::always_inline]] void add(int rank, int gate, Cycle due, Cycle earliest) {
    const WideLanes others = ~*only(rank);
    wide(earliest_) &= others | lane_of(earliest);
    needing_[gate] |= 1U << rank;
    due_[rank] = lane_of(due);
    wide(throttled_) &= others;
  }

  [[gnu::always_inline]] void remove(int rank, int gate) {
    wide(earliest_) |= *only(rank);
    needing_[gate] &= ~(1U << rank);
  }

  [[nodiscard]] unsigned needing(int gate) const { return needing_[gate]; }

  /// Holds the warps that need `gate` back from the cycle after `now` to `until`, which is within reach.
  [[gnu::always_inline]] void close_gate(int gate, Cycle now, Cycle until) {
    const Lane from = lane_of(now + 1);
    const Lane end = lane_of(until);
    const std::uint16_t held = needing_[gate];
    WARPSIM_RANK_LOOP(i) {
      const auto held_until = static_cast<Lane>((held & kRankBits[i]) == 0 ? 0 : end);
      const Lane before = larger(earliest_[i], from);
      throttled_[i] = static_cast<Lane>(throttled_[i] + larger(before, held_until) - before);
      earliest_[i] = larger(earliest_[i], held_until);
    }
  }

  /// By how many cycles closings have held the warp back since `add`.
  [[nodiscard]] Cycle throttled(int rank) const { return throttled_[rank]; }
  /// A bit for each rank.
  [[nodiscard, gnu::always_inline]] unsigned able_to_issue(Cycle now) const { return ~later(earliest_, now) & kAll; }
  [[nodiscard]] unsigned occupied() const { return able_to_issue(reach()); }
  [[nodiscard, gnu::always_inline]] unsigned not_due(Cycle now) const { return later(due_, now); }

  struct Opening {
    Cycle cycle;  ///< Beyond reach if every lane is empty.
    unsigned able;
  };
  /// The first time, from `from` on, that some ranks can issue.
  [[nodiscard, gnu::always_inline]] Opening first_opening(Cycle from) const {
    const ShortVector low = half(earliest_, 0);
    const ShortVector high = half(earliest_, 1);
    const ShortVector least = least_in_each_lane(low, high);
    const ShortVector start = ShortVector{} + lane_of(from);
    const ShortVector first = least < start ? start : least;
    return {origin_ + first[0], ~sign_bits(low > first, high > first) & kAll};
  }

  /// The first time that a warp which was not due by `seen` is due, or that another can issue; kNever if none.
  /// Those are the times at which ReadySets would be looked at, so windows start in the same places with either.
  [[nodiscard, gnu::always_inline]] Cycle next_change(Cycle seen) const {
    const auto changes = [&](int which) {
      return half(due_, which) > lane_of(seen) ? half(due_, which) : half(earliest_, which);
    };
    const Lane first = least_in_each_lane(changes(0), changes(1))[0];
    return first == kEmpty ? kNever : origin_ + first;
  }

 private:
  using Lane = std::int16_t;
  struct alignas(32) Lanes : std::array<Lane, kRanks> {};

  using WideLanes [[gnu::vector_size(sizeof(Lanes)), gnu::aligned(2), gnu::may_alias]] = Lane;

  static constexpr Lane kEmpty = kReach + 1;
  static constexpr unsigned kAll = (1U << kRanks) - 1;

  static constexpr std::array<std::uint16_t, kRanks> kRankBits = [] {
    std::array<std::uint16_t, kRanks> bits{};
    for (int rank = 0; rank < kRanks; ++rank) bits[rank] = static_cast<std::uint16_t>(1U << rank);
    return bits;
  }();

  /// For bit operations alone: GCC compares lane by lane where the host has no vectors this wide.
  static WideLanes& wide(Lanes& lanes) { return reinterpret_cast<WideLanes&>(lanes); }
  static Lane larger(Lane a, Lane b) { return a > b ? a : b; }
  /// Lanes that are kEmpty for `rank` and zero for the others. Storing to one lane would hold up the next wide load.
  /// Not a reference, which Clang would take to be aligned.
  static const WideLanes* only(int rank) {
    alignas(64) static constexpr std::array<Lane, 2 * kRanks> kWindow = [] {
      std::array<Lane, 2 * kRanks> window{};
      window[kRanks] = kEmpty;
      return window;
    }();
    return reinterpret_cast<const WideLanes*>(&kWindow[kRanks - rank]);
  }

  [[nodiscard]] Lane lane_of(Cycle cycle) const { return static_cast<Lane>(cycle - origin_); }

  static ShortVector half(const Lanes& lanes, int which) { return reinterpret_cast<const ShortVector*>(&lanes)[which]; }
  [[nodiscard, gnu::always_inline]] unsigned later(const Lanes& times, Cycle cycle) const {
    return sign_bits(half(times, 0) > lane_of(cycle), half(times, 1) > lane_of(cycle));
  }

  Lanes earliest_;  ///< The later of `due_` and the opening of its gate.
  Lanes due_;
  Lanes throttled_{};
  std::array<std::uint16_t, kGateCount> needing_;  ///< A bit for each rank.
  Cycle origin_ = 0;
};

}  // namespace warpsim
