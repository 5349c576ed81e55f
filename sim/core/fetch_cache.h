#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "device/device.h"
#include "support/prefetch.h"

namespace warpsim {

/// An SM's instruction or constant cache: direct-mapped, empty when a kernel starts, and fetching ahead.
class FetchCache {
 public:
  explicit FetchCache(const FetchCacheSpec& spec)
      : spec_(spec),
        line_bits_(std::bit_width(static_cast<unsigned>(spec.line)) - 1),
        capacity_(spec.size >> line_bits_) {}

  [[nodiscard]] std::uint32_t line_of(std::uint32_t address) const { return address >> line_bits_; }

  /// When the line is in the cache, which may be long ago.
  Cycle fetch(std::uint32_t line, Cycle now) {
    if (capacity_ == 0) return 0;
    const Entry& entry = request(line, now);
    const Cycle ready = entry.ready;
    if (!entry.looked_ahead) look_ahead(line, now);
    return ready;
  }

  void prefetch() const { prefetch_bytes(entries_.data(), std::min<std::size_t>(entries_.size(), 32) * sizeof(Entry)); }

 private:
  struct Entry {
    std::uint32_t line = ~0U;
    bool looked_ahead = false;
    Cycle ready = 0;
  };

  Entry& request(std::uint32_t line, Cycle now) {
    // Constant banks are 64 KiB apart and used from their starts, so each is turned to a place of its own.
    const std::size_t place =
        line < capacity_ ? line : (line + (line << line_bits_ >> 16) * (capacity_ / 6 | 1)) % capacity_;
    if (place >= entries_.size()) entries_.resize(place + 1);  // most kernels use a small part
    Entry& entry = entries_[place];
    if (entry.line != line) entry = {line, false, in_next_level(line, now) + spec_.miss_latency};
    return entry;
  }

  Cycle in_next_level(std::uint32_t line, Cycle now) {
    constexpr int kColdBits = 8;
    const std::int64_t address = std::int64_t{line} << line_bits_;
    if (spec_.cold_latency == 0 || address < spec_.preloaded) return now;
    return std::max(now, cold_fills_.try_emplace(address >> kColdBits, now + spec_.cold_latency).first->second);
  }

  void look_ahead(std::uint32_t line, Cycle now) {
    request(line, now).looked_ahead = true;
    const auto lines = static_cast<std::uint32_t>(std::min<std::size_t>(spec_.prefetch, capacity_ - 1));
    for (std::uint32_t ahead = 1; ahead <= lines; ++ahead) request(line + ahead, now);
  }

  const FetchCacheSpec& spec_;
  int line_bits_;
  std::size_t capacity_;
  std::vector<Entry> entries_;
  std::map<std::int64_t, Cycle> cold_fills_;
};

}  // namespace warpsim
