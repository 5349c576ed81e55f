// The special function unit. The hardware interpolates in tables and is off by a unit or two in the last place; these
// functions are all but correctly rounded. They avoid the host's maths library, whose results vary between systems.
#include <cmath>
#include <limits>
#include <numbers>

#include "sass/instructions/number_formats.h"
#include "sass/opcode_table.h"

namespace warpsim::sass {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
/// Adding this rounds a smaller number to a whole one, which is left in the low bits.
constexpr double kRounder = 0x1.8p52;

/// 1 + x/d(1) * (1 + x/d(2) * (...)): a series in which term n is the one before times x/d(n).
template <int kTerms, int kAt = 1, class Divisor>
double series(double x, Divisor divisor) {
  if constexpr (kAt == kTerms) {
    return 1;
  } else {
    return 1 + x * (1 / divisor(double{kAt})) * series<kTerms, kAt + 1>(x, divisor);
  }
}

double power_of_two(double x) {
  const double bounded = pick(x < -200, -200.0, pick(x > 200, 200.0, x));
  const double rounded = bounded + kRounder;
  const auto scale = std::bit_cast<double>((std::bit_cast<u64>(rounded) + kDouble.bias()) << kDouble.fraction_bits);
  return scale * series<9>((bounded - (rounded - kRounder)) * std::numbers::ln2, [](double n) { return n; });
}

double logarithm(double x) {
  // x = 2^exponent * m with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)).
  const auto bits = std::bit_cast<u64>(x);
  const i32 exponent = static_cast<i32>((bits - std::bit_cast<u64>(std::numbers::sqrt2 / 2)) >> 32) >> 20;
  const auto m = std::bit_cast<double>(bits - (static_cast<u64>(exponent) << kDouble.fraction_bits));
  const double t = (m - 1) / (m + 1);
  const double sum = series<6>(t * t, [](double n) { return (2 * n + 1) / (2 * n - 1); });
  const double finite = exponent + 2 * std::numbers::log2e * t * sum;
  return pick(x > 0, pick(x < kInfinity, finite, x), pick(x == 0, -kInfinity, kNotANumber));
}

double fraction_of_turn(double turns) { return turns - ((turns + kRounder) - kRounder); }

/// Of at most a quarter turn either way.
double small_sine(double turns) {
  const double x = 2 * std::numbers::pi * turns;
  return x * series<7>(-x * x, [](double n) { return 2 * n * (2 * n + 1); });
}

double sine(double turns) {
  const double part = fraction_of_turn(turns);
  return small_sine(pick(part > 0.25, 0.5 - part, pick(part < -0.25, -0.5 - part, part)));
}

double cosine(double turns) { return small_sine(0.25 - std::abs(fraction_of_turn(turns))); }

double hyperbolic_tangent(double x) {
  const double growth = power_of_two(2 * std::numbers::log2e * x);
  return pick(std::abs(x) < 0x1p-12, x, (growth - 1) / (growth + 1));
}

double reciprocal(double x) { return 1 / x; }
/// Newton's method vectorises where std::sqrt, which may set errno, does not.
double reciprocal_root(double x) {
  auto y = std::bit_cast<double>(0x5fe6eb50c7b537a9 - (std::bit_cast<u64>(x) >> 1));
#pragma GCC unroll 4
  for (int step = 0; step < 4; ++step) y *= 1.5 - 0.5 * x * y * y;
  return pick(x > 0, pick(x < kInfinity, y, 0.0), pick(x == 0, std::copysign(kInfinity, x), kNotANumber));
}

double root(double x) { return pick((x == 0) | (x == kInfinity), x, x * reciprocal_root(x)); }
double exact_reciprocal_root(double x) { return x < 0 ? kNotANumber : 1 / std::sqrt(x); }

template <double (*kFunction)(double), bool kFlush = true>
void approximate(Warp& warp, const Op& op) {
  each_lane(warp, op, [](float a) { return flushed(static_cast<float>(kFunction(flushed(a, kFlush))), kFlush); });
}

/// Maps the high word of a double to the high word of the result.
template <double (*kFunction)(double)>
void approximate_high_word(Warp& warp, const Op& op) {
  each_lane(warp, op, [](u32 a) {
    const auto flush = [](u32 high) { return (high & 0x7ff00000) == 0 ? high & kSignBit : high; };
    const double result = kFunction(std::bit_cast<double>(join_words(0, flush(a))));
    return std::isnan(result) ? kCanonicalNan : flush(static_cast<u32>(std::bit_cast<u64>(result) >> 32));
  });
}

struct NarrowFunctionForm {
  double (*function)(double);
  FloatFormat format;
  u8 shift;
};

void approximate_narrow(Warp& warp, const Op& op) {
  each_lane(warp, op, [form = op.form<NarrowFunctionForm>()](u32 a) {
    return static_cast<u32>(form.format.encode(form.function(form.format.value_of(a >> form.shift))));
  });
}

}  // namespace

void decode_transcendental(Decoder& d) {
  d.destination();
  if (const auto narrow = d.choose({"F16", "BF16"})) {
    const auto function = d.require({"EX2", "TANH"}) == 0 ? power_of_two : hyperbolic_tangent;
    const auto shift = static_cast<u8>(16 * (d.take_suffix({"H0", "H1", "H0_H0", "H1_H1"}).value_or(0) % 2));
    d.op.set_form(NarrowFunctionForm{function, *narrow == 0 ? kHalf : kBfloat, shift});
    d.source(Type::f16x2, Slot::b);
    d.op.run = approximate_narrow;
    return;
  }
  const std::array<Handler, 10> handlers = {
      vectorised<approximate<reciprocal>>(), vectorised<approximate<reciprocal_root>>(),
      vectorised<approximate<root>>(),       vectorised<approximate<power_of_two>>(),
      vectorised<approximate<logarithm>>(),  vectorised<approximate<sine>>(),
      vectorised<approximate<cosine>>(),     vectorised<approximate<hyperbolic_tangent, false>>(),
      approximate_high_word<reciprocal>,     approximate_high_word<exact_reciprocal_root>};
  d.op.run = handlers[d.require({"RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS", "TANH", "RCP64H", "RSQ64H"})];
  d.source(Type::f32, Slot::b);
}

}  // namespace warpsim::sass
