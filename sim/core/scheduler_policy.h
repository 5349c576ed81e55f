// Which ready warp a scheduler issues from.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "device/device.h"

namespace warpsim {

/// The warps of one scheduler that could issue this cycle, by rank. An older warp has a lower rank. Ranks have gaps,
/// and change (keeping their order) as warps come and go.
class ReadyWarps {
 public:
  static constexpr int kNone = -1;

  explicit ReadyWarps(std::span<const std::uint64_t> words) : words_(words) {}

  /// The lowest rank that is at least `rank`, or kNone.
  [[nodiscard]] int first_from(int rank) const {
    const auto first = static_cast<unsigned>(rank);
    std::uint64_t wanted = ~std::uint64_t{0} << first % 64;
    for (std::size_t word = first / 64; word < words_.size(); ++word, wanted = ~std::uint64_t{0}) {
      if ((words_[word] & wanted) != 0) return static_cast<int>(64 * word) + std::countr_zero(words_[word] & wanted);
    }
    return kNone;
  }
  [[nodiscard]] int oldest() const { return first_from(0); }
  [[nodiscard]] int youngest() const {
    for (std::size_t word = words_.size(); word-- > 0;) {
      if (words_[word] != 0) return static_cast<int>(64 * word) + 63 - std::countl_zero(words_[word]);
    }
    return kNone;
  }

 private:
  std::span<const std::uint64_t> words_;
};

/// Each scheduler has its own instance.
class SchedulerPolicy {
 public:
  virtual ~SchedulerPolicy() = default;
  /// A greedy scheduler stays with a warp for as long as it is ready, without asking `pick`.
  [[nodiscard]] virtual bool is_greedy() const { return false; }
  /// Whether rank r must be exactly the r-th oldest resident warp, which costs a little at every exit.
  [[nodiscard]] virtual bool needs_dense_ranks() const { return false; }
  /// Chooses among the ready warps; it may not be asked when there is just one. `last` is the rank that issued last, or
  /// kNone.
  virtual int pick(const ReadyWarps& ready, int last) = 0;
};

using SchedulerPolicyFactory = std::function<std::unique_ptr<SchedulerPolicy>(const SmSpec&)>;

/// Makes `name` a value that `Device::sm.scheduler` can take. Call it before any simulation starts.
void register_scheduler_policy(const std::string& name, SchedulerPolicyFactory factory);

/// Throws InputError if `sm.scheduler` names no policy.
std::unique_ptr<SchedulerPolicy> make_scheduler_policy(const SmSpec& sm);

}  // namespace warpsim
