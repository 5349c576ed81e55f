#include "core/dispatcher.h"

#include <bit>

namespace warpsim {

Dispatcher::Dispatcher(const LaunchSpec& spec, std::uint64_t blocks, int sms, int blocks_per_sm)
    : spec_(spec),
      blocks_(blocks),
      interval_(duration_ticks(spec.block_interval)),
      room_(sms, blocks_per_sm),
      total_room_(std::int64_t{sms} * blocks_per_sm) {}

Cycle Dispatcher::next_start() const {
  if (assigned_ == blocks_ || (total_room_ == 0 && vacancies_.empty())) return kNever;
  return std::max(free_at(), total_room_ > 0 ? 0 : vacancies_.top().first);
}

Dispatcher::Assignment Dispatcher::assign() {
  const Cycle start = next_start();
  rate_.reserve(to_ticks(start), interval_);
  for (; !vacancies_.empty() && vacancies_.top().first <= start; vacancies_.pop()) {
    ++room_[vacancies_.top().second];
    ++total_room_;
  }
  if (next_sm_ == room_.size()) next_sm_ = 0;
  while (room_[next_sm_] == 0) {
    if (++next_sm_ == room_.size()) next_sm_ = 0;
  }
  --room_[next_sm_];
  --total_room_;
  return {block_in_turn(assigned_++), static_cast<int>(next_sm_++), start};
}

std::uint64_t Dispatcher::block_in_turn(std::uint64_t turn) const {
  if (spec_.order == BlockOrder::round_robin) return turn;
  // A Feistel network, repeated until it lands inside the grid, shuffles any number of blocks with no table.
  const int half_bits = (static_cast<int>(std::bit_width(blocks_)) + 1) / 2;
  const std::uint64_t half_mask = (std::uint64_t{1} << half_bits) - 1;
  do {
    std::uint64_t left = turn >> half_bits;
    std::uint64_t right = turn & half_mask;
    for (std::uint64_t round = 1; round <= 4; ++round) {
      left ^= mix_bits(mix_bits(spec_.seed * 4 + round) + right) & half_mask;
      std::swap(left, right);
    }
    turn = left << half_bits | right;
  } while (turn >= blocks_);
  return turn;
}

}  // namespace warpsim
