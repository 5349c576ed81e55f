#pragma once

#include <queue>
#include <vector>

#include "device/device.h"
#include "memory/port.h"

namespace warpsim {

/// Hands the blocks of a grid to the SMs that have room, in turn and at a finite rate.
class Dispatcher {
 public:
  struct Assignment {
    std::uint64_t block = 0;
    int sm = 0;
    Cycle start = 0;
  };

  Dispatcher(const LaunchSpec& spec, std::uint64_t blocks, int sms, int blocks_per_sm);

  void add_vacancy(int sm, Cycle from) { vacancies_.emplace(from, sm); }
  /// When the next block can start; kNever if none is left or no room is known of.
  [[nodiscard]] Cycle next_start() const;
  [[nodiscard]] Cycle free_at() const { return to_cycle(rate_.free_at()); }
  [[nodiscard]] bool has_room_by(Cycle cycle) const {
    return total_room_ > 0 || (!vacancies_.empty() && vacancies_.top().first <= cycle);
  }
  /// Starts the next block.
  Assignment assign();

  [[nodiscard]] std::uint64_t blocks_left() const { return blocks_ - assigned_; }
  /// The block that starts in the given turn.
  [[nodiscard]] std::uint64_t block_in_turn(std::uint64_t turn) const;
  [[nodiscard]] double busy_cycles(Cycle end) const { return rate_.busy_cycles(end); }

 private:
  using Vacancy = std::pair<Cycle, int>;

  const LaunchSpec& spec_;
  std::uint64_t blocks_;
  std::uint64_t assigned_ = 0;
  Tick interval_;
  Port rate_;
  std::priority_queue<Vacancy, std::vector<Vacancy>, std::greater<>> vacancies_;  ///< Not yet counted in `room_`.
  std::vector<int> room_;                                                         ///< By SM.
  std::int64_t total_room_;
  std::size_t next_sm_ = 0;
};

}  // namespace warpsim
