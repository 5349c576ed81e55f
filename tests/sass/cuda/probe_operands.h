// The operands of the hardware probes: every pair of edge values, then random ones. Integers only, so that every
// compiler makes the same bits.
#pragma once

#include <cstdint>
#include <vector>

namespace probes {

constexpr int kBlock = 128;
constexpr int kThreads = 2048;

struct Operands {
  unsigned long long a;
  unsigned long long b;
  unsigned long long c;
};

struct FloatFormat {
  int bits;
  int fraction;
};

class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t x = state_ += 0x9e3779b97f4a7c15ULL;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
    return x ^ (x >> 32);
  }

 private:
  std::uint64_t state_;
};

inline std::vector<std::uint64_t> integer_edges(int bits) {
  const std::uint64_t top = 1ULL << (bits - 1);
  const std::uint64_t all = top - 1 + top;
  return {0,   1,   2,   7,      8,      16,     31,      32,  33,      63,      64,  65,
          127, 255, 256, 0x7fff, 0x8000, 0xffff, top - 1, top, top + 1, all - 1, all, all >> bits / 2};
}

inline std::vector<std::uint64_t> float_edges(FloatFormat format) {
  const std::uint64_t sign = 1ULL << (format.bits - 1);
  const std::uint64_t unit = 1ULL << format.fraction;  // the least normal number, and one step of the exponent
  const std::uint64_t infinity = sign - unit;
  const std::uint64_t one = (infinity >> 1) & infinity;
  std::vector<std::uint64_t> edges;
  for (const std::uint64_t value :
       {std::uint64_t{0}, std::uint64_t{1}, unit - 1, unit, one - unit, one - 1, one, one + unit / 2,
        one + unit + unit / 4, (one + 31 * unit) & (sign - 1), infinity - 1, infinity, infinity + 5, sign - 3}) {
    edges.push_back(value);
    edges.push_back(value | sign);
  }
  return edges;
}

/// Most have an exponent within `spread` of one's, so that sums round and conversions stay in range.
inline std::uint64_t random_float(Random& random, FloatFormat format, unsigned spread, bool any) {
  const std::uint64_t bits = random.next() >> (64 - format.bits);
  if (any) return bits;
  const std::uint64_t exponents = (1ULL << (format.bits - 1 - format.fraction)) - 1;
  const std::uint64_t exponent = exponents / 2 - spread + random.next() % (2 * spread);
  return (bits & ~(exponents << format.fraction)) | exponent << format.fraction;
}

/// One lane of `bits` bits. Kinds: i and l integers, f, d, h and b floats, m and r matrix elements.
inline std::uint64_t random_element(Random& random, char kind, FloatFormat format, int thread) {
  if (kind == 'm') return 0x4000 | (random.next() & 0x8300);
  if (kind == 'r') return random_float(random, format, 4, false);
  if (format.fraction == 0) return random.next() >> (64 - format.bits) >> (thread % 2 * random.next() % format.bits);
  return random_float(random, format, thread % 4 == 1 ? 12 : 3, thread % 4 == 0);
}

inline std::vector<Operands> operands_for(char kind) {
  const FloatFormat format = kind == 'i'   ? FloatFormat{32, 0}
                             : kind == 'l' ? FloatFormat{64, 0}
                             : kind == 'f' ? FloatFormat{32, 23}
                             : kind == 'd' ? FloatFormat{64, 52}
                                           : FloatFormat{16, kind == 'b' ? 7 : 10};
  const auto edges = format.fraction == 0 ? integer_edges(format.bits) : float_edges(format);
  const int count = kind == 'm' || kind == 'r' ? 0 : static_cast<int>(edges.size());
  Random random;
  std::vector<Operands> operands(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    const auto fill = [&](int edge) {
      std::uint64_t value = thread < count * count ? edges[edge] : random_element(random, kind, format, thread);
      for (int shift = format.bits; shift < 64; shift += format.bits) {
        value |= random_element(random, kind, format, thread) << shift;
      }
      return value;
    };
    const int size = static_cast<int>(edges.size());
    operands[thread] = {fill(thread % size), fill(thread / size % size), fill(static_cast<int>(random.next() % size))};
  }
  return operands;
}

/// The threads whose results are kept one by one for an approximate probe: each edge value of `a`, and some others.
constexpr bool is_sampled(int thread) { return thread < 32 || thread >= kThreads - 224; }

inline std::uint64_t digest(const std::vector<std::uint64_t>& results) {
  std::uint64_t hash = 0;
  for (const std::uint64_t result : results) hash = Random(hash ^ result).next();
  return hash;
}

}  // namespace probes
