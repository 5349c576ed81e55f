#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "memory/sectors.h"
#include "support/prefetch.h"

namespace warpsim {

/// Has no initialisers, so that a large cache costs no host memory until it is used.
struct CacheLine {
  Address address;
  std::int64_t fill;  ///< When the `pending` sectors arrive, or which request brings them.
  WordMask written;   ///< The words that stores have supplied in sectors that are not valid.
  SectorMask valid;   ///< Present, or on their way.
  SectorMask pending;
  SectorMask dirty;
  bool copied;  ///< The other half of L2 may hold a copy.
};

/// The tags of a set-associative cache that replaces its least recently used line, or one of the few such.
///
/// Each way has a byte of its tag's hash and a byte for its age, packed eight to a word. A look-up therefore reads
/// one host cache line, and compares or ages eight ways at a time.
class TagArray {
 public:
  static constexpr int kMaxWays = 128;
  static constexpr int kAbsent = -1;

  TagArray(int sets, int ways, int victim_choices = 1)
      : sets_(sets),
        ways_(ways),
        victim_choices_(std::min(victim_choices, ways)),
        words_(divide_up(ways, 8)),
        summaries_(std::size_t(sets) * 2 * words_),
        lines_(std::make_unique_for_overwrite<CacheLine[]>(std::size_t(sets) * ways)) {
    clear();
  }

  [[nodiscard]] int sets() const { return sets_; }
  [[nodiscard]] int ways() const { return ways_; }

  void clear() {
    if (sets_ == 0) return;
    std::fill_n(summaries_.begin(), 2 * words_, 0);
    for (int way = 0; way < 8 * words_; ++way) set_byte(ages(0), way, way < ways_ ? way : kMaxWays - 1);
    for (std::size_t i = 2 * words_; i < summaries_.size(); ++i) summaries_[i] = summaries_[i - 2 * words_];
  }

  void prefetch_summaries() const { prefetch_elements(summaries_); }
  void prefetch_summary(int set) { prefetch_address(hashes(set)); }
  /// The line that `find_or_replace` will most likely use.
  void prefetch_line(int set, Address address) {
    const int match = first_way_with(hashes(set), hash_of(address));
    const CacheLine& likely = line(set, match != kAbsent ? match : victim_way(set, address));
    prefetch_address(&likely.address);
    prefetch_address(&likely.dirty);  // it may straddle two host lines
  }

  /// The way that holds `address`, or kAbsent.
  [[nodiscard]] int find(int set, Address address) {
    const std::uint64_t wanted = hash_of(address) * kOnes;
    for (int word = 0; word < words_; ++word) {
      for (std::uint64_t hits = zero_bytes(hashes(set)[word] ^ wanted); hits != 0; hits &= hits - 1) {
        const int way = 8 * word + std::countr_zero(hits) / 8;
        if (line(set, way).address == address) return way;
      }
    }
    return kAbsent;
  }

  [[nodiscard]] CacheLine& line(int set, int way) { return lines_[std::size_t(set) * ways_ + way]; }
  [[nodiscard]] bool occupied(int set, int way) { return get_byte(hashes(set), way) != 0; }
  /// 0 is the most recently used.
  [[nodiscard]] int age(int set, int way) { return get_byte(ages(set), way); }

  CacheLine& touch(int set, int way) {
    std::uint64_t* set_ages = ages(set);
    const std::uint64_t own_age = get_byte(set_ages, way) * kOnes;
    for (int word = 0; word < words_; ++word) set_ages[word] += (~((set_ages[word] | kTops) - own_age) & kTops) >> 7;
    set_byte(set_ages, way, 0);
    return line(set, way);
  }

  /// Gives an old way to `address`, with no sector valid. `evict(line)` first sees what it held, if anything.
  template <class Evict>
  CacheLine& replace(int set, Address address, Evict evict) {
    const int way = victim_way(set, address);
    if (occupied(set, way)) evict(line(set, way));
    set_byte(hashes(set), way, hash_of(address));
    return touch(set, way) = CacheLine{address, 0, 0, 0, 0, 0, false};
  }

  /// The line of `address`, as the most recently used.
  template <class Evict>
  CacheLine& find_or_replace(int set, Address address, Evict evict) {
    const int way = find(set, address);
    return way != kAbsent ? touch(set, way) : replace(set, address, evict);
  }

 private:
  static constexpr std::uint64_t kOnes = 0x0101010101010101ULL;
  static constexpr std::uint64_t kTops = 0x8080808080808080ULL;

  /// Never 0, which marks an empty way.
  static std::uint64_t hash_of(Address address) { return address * 0x9e3779b97f4a7c15ULL >> 57 | 0x80; }
  static std::uint64_t zero_bytes(std::uint64_t word) { return ~(((word & ~kTops) + ~kTops) | word) & kTops; }
  static int get_byte(const std::uint64_t* words, unsigned index) {
    return static_cast<int>(words[index / 8] >> (index % 8 * 8) & 0xff);
  }
  static void set_byte(std::uint64_t* words, unsigned index, std::uint64_t value) {
    const unsigned shift = index % 8 * 8;
    words[index / 8] = (words[index / 8] & ~(std::uint64_t{0xff} << shift)) | value << shift;
  }
  [[nodiscard]] int first_way_with(const std::uint64_t* words, std::uint64_t byte) const {
    for (int word = 0; word < words_; ++word) {
      const std::uint64_t hits = zero_bytes(words[word] ^ byte * kOnes);
      if (hits != 0) return 8 * word + std::countr_zero(hits) / 8;
    }
    return kAbsent;
  }
  int victim_way(int set, Address address) {
    const int oldest = first_way_with(ages(set), ways_ - 1);
    if (victim_choices_ == 1 || !occupied(set, oldest)) return oldest;
    return first_way_with(ages(set), ways_ - 1 - ((mix_bits(address) >> 32) * victim_choices_ >> 32));
  }
  std::uint64_t* hashes(int set) { return &summaries_[std::size_t(set) * 2 * words_]; }
  std::uint64_t* ages(int set) { return hashes(set) + words_; }

  int sets_;
  int ways_;
  int victim_choices_;
  int words_;
  std::vector<std::uint64_t> summaries_;
  std::unique_ptr<CacheLine[]> lines_;
};

}  // namespace warpsim
