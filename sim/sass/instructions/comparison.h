// What the integer, float and half comparisons share.
#pragma once

#include "sass/decoder.h"
#include "sass/lanes.h"

namespace warpsim::sass {

struct Comparison {
  enum Relation : u8 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
  enum class Join : u8 { both, either, one };

  u8 relations = 0;  ///< Those for which it is true.
  Join join = Join::both;

  /// The position of each name is its set of relations.
  static u8 take_relations(Decoder& d) {
    return d.require(
        {"F", "LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"});
  }
  static Join take_join(Decoder& d) { return static_cast<Join>(d.require({"AND", "OR", "XOR"})); }
  static Comparison take(Decoder& d) { return {take_relations(d), take_join(d)}; }

  template <class T>
  [[nodiscard]] bool holds(T a, T b) const {
    u32 found = (mask_if(a < b) & kLess) | (mask_if(a == b) & kEqual) | (mask_if(a > b) & kGreater);
    if constexpr (std::is_floating_point_v<T>) found |= mask_if(found == 0) & kUnordered;
    return (found & relations) != 0;
  }

  [[nodiscard]] LaneMask joined(LaneMask result, LaneMask other) const {
    return join == Join::both ? result & other : join == Join::either ? result | other : result ^ other;
  }

  /// Joins each result with the predicate source, and writes it.
  void write(Warp& warp, const Op& op, LaneMask first, LaneMask second, int source) const {
    const LaneMask other = warp.predicate(op.sources[source]);
    warp.set_predicate(op.predicate_results[0], joined(first, other));
    warp.set_predicate(op.predicate_results[1], joined(second, other));
  }
};

}  // namespace warpsim::sass
