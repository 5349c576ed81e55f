#include "memory/counters.h"

#include <array>
#include <bit>

namespace warpsim {

MemoryCounters& MemoryCounters::operator+=(const MemoryCounters& other) {
  // Adding them as an array means that a new counter cannot be forgotten here.
  using Words = std::array<std::int64_t, sizeof(MemoryCounters) / sizeof(std::int64_t)>;
  auto sum = std::bit_cast<Words>(*this);
  const auto more = std::bit_cast<Words>(other);
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += more[i];
  return *this = std::bit_cast<MemoryCounters>(sum);
}

}  // namespace warpsim
