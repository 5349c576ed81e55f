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
      : spec_(spec), line_bits_(line_bits(spec)), capacity_(spec.size >> line_bits_) {}

  static std::uint32_t line_of(const FetchCacheSpec& spec, std::uint32_t address) { return address >> line_bits(spec); }

  /// When the line is in the cache, which may be long ago.
  [[gnu::always_inline]] Cycle fetch(std::uint32_t line, Cycle now) {
    const std::size_t place = place_of(line);
    if (place < entries_.size()) {
      const Entry& entry = entries_[place];
      if (entry.line == line && entry.looked_ahead && entry.ready <= now) return entry.ready;
    }
    return capacity_ == 0 ? 0 : fetch_unsettled(line, now);
  }

  void prefetch() const { prefetch_bytes(entries_.data(), std::min<std::size_t>(entries_.size(), 32) * sizeof(Entry)); }

 private:
  struct Entry {
    std::uint32_t line = ~0U;
    bool looked_ahead = false;
    Cycle ready = 0;
  };

  static int line_bits(const FetchCacheSpec& spec) { return std::bit_width(static_cast<unsigned>(spec.line)) - 1; }

  [[nodiscard]] std::size_t place_of(std::uint32_t line) const {
    if (line < capacity_ || capacity_ == 0) return line;
    // Constant banks are 64 KiB apart and used from their starts, so each is turned to a place of its own.
    return (line + (line << line_bits_ >> 16) * (capacity_ / 6 | 1)) % capacity_;
  }

  [[gnu::noinline]] Cycle fetch_unsettled(std::uint32_t line, Cycle now) {
    const Entry& entry = request(line, now);
    const Cycle ready = entry.ready;
    if (!entry.looked_ahead) look_ahead(line, now);
    return ready;
  }

  /// Requests come a little out of order, since schedulers run ahead of each other. The earliest counts.
  Entry& request(std::uint32_t line, Cycle now) {
    const std::size_t place = place_of(line);
    if (place >= entries_.size()) entries_.resize(place + 1);  // most kernels use a small part
    Entry& entry = entries_[place];
    if (entry.line != line) entry = {line, false, kNever};
    if (entry.ready > now + spec_.miss_latency)
      entry.ready = std::min(entry.ready, in_next_level(line, now) + spec_.miss_latency);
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
