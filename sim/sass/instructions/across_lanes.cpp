// Instructions that pass values between the lanes of a warp.
#include <algorithm>

#include "sass/instructions/transpose.h"
#include "sass/opcode_table.h"

namespace warpsim::sass {
namespace {

enum class ShuffleMode : u8 { index, up, down, butterfly };

template <ShuffleMode kMode>
void shuffle(Warp& warp, const Op& op) {
  const Input<u32> offers(warp, &op.sources[0]);
  const Input<i32> distance(warp, &op.sources[1]);
  const Input<i32> bounds(warp, &op.sources[2]);
  Row origins;
  const LaneMask valid = lanes_where([&](int lane) {
    const i32 segment_mask = bounds[lane] >> 8 & 31;
    const i32 last = (lane & segment_mask) | (bounds[lane] & 31 & ~segment_mask);
    const i32 by = distance[lane] & 31;
    const i32 origin = kMode == ShuffleMode::up          ? lane - by
                       : kMode == ShuffleMode::down      ? lane + by
                       : kMode == ShuffleMode::butterfly ? lane ^ by
                                                         : (lane & segment_mask) | (by & ~segment_mask);
    const bool in_range = kMode == ShuffleMode::up ? origin >= last : origin <= last;
    origins[lane] = pick(in_range, origin, lane);
    return in_range;
  });
  Row offered;
  WARPSIM_LANE_LOOP(lane) offered[lane] = offers[lane] & mask_if((warp.enabled & kLaneBits[lane]) != 0);
  Row values;
  WARPSIM_LANE_LOOP(lane) values[lane] = offered[origins[lane]];
  write_row(warp, op, values);
  warp.set_predicate(op.predicate_results[0], valid);
}

enum class VoteMode : u8 { all, any, same };

void vote(Warp& warp, const Op& op) {
  const LaneMask ballot = warp.predicate(op.sources[0]) & warp.enabled;
  const auto mode = op.form<VoteMode>();
  const bool all = ballot == warp.enabled;
  write_broadcast(warp, op, ballot);
  warp.set_predicate(op.predicate_results[0],
                     mask_if(mode == VoteMode::any ? ballot != 0 : all || (mode == VoteMode::same && ballot == 0)));
}

void match(Warp& warp, const Op& op) {
  const Input<u64> values(warp, op.sources.data());
  Row peers{};
  warp.step->amount = 0;
  for (LaneMask rest = warp.enabled; rest != 0; ++warp.step->amount) {
    const u64 value = values[first_lane(rest)];
    const LaneMask same = rest & lanes_where([&](int lane) { return values[lane] == value; });
    for_each_lane(same, [&](int lane) { peers[lane] = same; });
    rest &= ~same;
  }
  if (!op.form<bool>()) return write_row(warp, op, peers);
  const bool all = peers[first_lane(warp.enabled)] == warp.enabled;
  write_broadcast(warp, op, all ? warp.enabled : 0);
  warp.set_predicate(op.predicate_results[0], mask_if(all));
}

struct ReduceForm {
  enum Kind : u8 { kAnd, kOr, kXor, kSum, kMin, kMax } kind;
  u32 bias;  ///< Makes a signed order unsigned.

  [[nodiscard]] u32 combine(u32 a, u32 b) const {
    if (kind >= kMin) return ((a ^ bias) < (b ^ bias)) == (kind == kMin) ? a : b;
    return kind == kSum ? a + b : kind == kAnd ? a & b : kind == kOr ? a | b : a ^ b;
  }
};

void reduce(Warp& warp, const Op& op) {
  const Input<u32> values(warp, op.sources.data());
  const auto form = op.form<ReduceForm>();
  u32 result = values[first_lane(warp.enabled)];
  for_each_lane(warp.enabled & (warp.enabled - 1), [&](int lane) { result = form.combine(result, values[lane]); });
  warp.step->amount = 1;
  write_broadcast(warp, op, result);
}

void elect(Warp& warp, const Op& op) {
  const LaneMask willing = warp.predicate(op.sources[0]) & warp.enabled;
  write_broadcast(warp, op, willing == 0 ? 0 : first_lane(willing));
  warp.set_predicate(op.predicate_results[0], willing & (0 - willing));
}

/// The predicate marks the lanes whose value was not the one taken, for a loop to deal with later.
void to_uniform(Warp& warp, const Op& op) {
  const u32 taken = read_lane(warp, op.sources[0], first_lane(warp.enabled));
  write_broadcast(warp, op, taken);
  const u8 result = op.predicate_results[0];
  if (result == kDiscardedPredicate) return;
  const LaneMask different = each_lane(warp, op, [taken](u32 a) { return a != taken; });
  warp.set_predicate(result, different | (op.form<bool>() ? warp.predicates[result] : 0));
}

void transpose(Warp& warp, const Op& op) {
  Row scratch;
  write_row(warp, op, transposed(read_row(warp, op.sources[0], scratch)));
}

}  // namespace

void decode_shuffle(Decoder& d) {
  const std::array handlers = {vectorised<shuffle<ShuffleMode::index>>(), vectorised<shuffle<ShuffleMode::up>>(),
                               vectorised<shuffle<ShuffleMode::down>>(), vectorised<shuffle<ShuffleMode::butterfly>>()};
  d.op.run = handlers[d.require({"IDX", "UP", "DOWN", "BFLY"})];
  d.predicate_result();
  d.destination();
  d.sources(Type::word, {Slot::a, Slot::b, Slot::c});
}

void decode_vote(Decoder& d) {
  d.op.set_form(static_cast<VoteMode>(d.require({"ALL", "ANY", "EQ"})));
  if (!d.next_is_predicate()) d.destination();
  d.predicate_result();
  d.predicate_source();
  d.op.run = vectorised<vote>();
}

void decode_match(Decoder& d) {
  d.op.set_form(d.require({"ANY", "ALL"}) == 1);
  d.predicate_results(1);
  d.destination();
  d.source(d.has("U64") ? Type::pair : Type::word, Slot::a);
  d.literal_source(0);
  d.op.run = vectorised<match>();
}

void decode_reduce(Decoder& d) {
  const auto kind = static_cast<ReduceForm::Kind>(d.choose({"AND", "OR", "XOR", "SUM", "MIN", "MAX"}).value_or(0));
  d.op.set_form(ReduceForm{kind, d.has("S32") ? kSignBit : 0});
  d.destination();
  d.source(Type::word, Slot::a);
  d.op.run = reduce;
}

void decode_elect(Decoder& d) {
  d.predicate_result();
  d.destination();
  d.predicate_source();
  d.op.run = elect;
}

void decode_to_uniform(Decoder& d) {
  d.op.set_form(d.has("OR"));
  d.predicate_results(1);
  d.destination();
  d.source(Type::word, Slot::a);
  d.op.run = to_uniform;
}

void decode_transpose(Decoder& d) {
  d.require({"16"});
  d.require({"MT88"});
  d.destination();
  d.source(Type::word, Slot::a);
  d.op.run = transpose;
}

}  // namespace warpsim::sass
