// The two ways that a scheduler keeps sleeping warps.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "core/warp.h"

namespace warpsim {

/// For short waits: a ring of lists, one for each of the next kSpan cycles.
class WakeWheel {
 public:
  static constexpr int kSpan = 64;

  /// Fails if `due` is kSpan or more away from that of a warp in the wheel.
  [[nodiscard]] bool push(Warp& warp, Cycle due) {
    const Cycle first = std::min(next_, due);
    const Cycle last = std::max(latest_, due);
    if (last - first >= kSpan) return false;
    const int place = static_cast<int>(due & (kSpan - 1));
    warp.next_in_queue = std::exchange(lists_[place], warp.slot + 1);
    occupied_ |= std::uint64_t{1} << place;
    next_ = first;
    latest_ = last;
    return true;
  }

  [[nodiscard]] Cycle next() const { return next_; }

  /// The first slot of each list; following the links would wait for the very misses that the caller wants to hide.
  template <class Visit>
  void visit_heads(Visit visit) const {
    for (std::uint64_t places = occupied_; places != 0; places &= places - 1)
      visit(lists_[std::countr_zero(places)] - 1);
  }

  /// Removes the warps that are due at `next()`, and calls `wake(warp)` for each.
  template <class Wake>
  [[gnu::always_inline]] void pop(Warp* slots, Wake wake) {
    const int place = static_cast<int>(next_ & (kSpan - 1));
    occupied_ &= ~(std::uint64_t{1} << place);
    next_ = occupied_ == 0 ? kNever : next_ + std::countr_zero(std::rotr(occupied_, place));
    int link = std::exchange(lists_[place], 0);
    do {
      Warp& warp = slots[link - 1];
      link = warp.next_in_queue;
      wake(warp);
    } while (link != 0);
  }

 private:
  Cycle next_ = kNever;
  Cycle latest_ = 0;
  std::uint64_t occupied_ = 0;
  std::array<int, kSpan> lists_{};  ///< Links are slots plus one, so that 0 ends a list.
};

/// For waits of any length. Ties wake in slot order.
class WakeHeap {
 public:
  void push(int slot, Cycle due) {
    entries_.push_back(static_cast<std::uint64_t>(due) << kSlotBits | static_cast<std::uint64_t>(slot));
    std::push_heap(entries_.begin(), entries_.end(), std::greater<>());
    next_ = std::min(next_, due);
  }

  [[nodiscard]] Cycle next() const { return next_; }

  void prefetch() const {
    prefetch_bytes(entries_.data(), std::min<std::size_t>(entries_.size(), 16) * sizeof(std::uint64_t));
  }

  /// Calls `visit(slot)` for the warps that are due before `cycle`.
  template <class Visit>
  void visit_due(Cycle cycle, Visit visit, std::size_t node = 0) const {
    for (; node < entries_.size() && static_cast<Cycle>(entries_[node] >> kSlotBits) < cycle; node = 2 * node + 2) {
      visit(slot_of(entries_[node]));
      if (2 * node + 1 < entries_.size()) visit_due(cycle, visit, 2 * node + 1);
    }
  }

  /// Removes the warp that is due at `next()` and returns its slot.
  int pop() {
    std::pop_heap(entries_.begin(), entries_.end(), std::greater<>());
    const int slot = slot_of(entries_.back());
    entries_.pop_back();
    next_ = entries_.empty() ? kNever : static_cast<Cycle>(entries_.front() >> kSlotBits);
    return slot;
  }

 private:
  static constexpr int kSlotBits = 18;  // what kNever leaves of a word
  static int slot_of(std::uint64_t entry) { return static_cast<int>(entry & ((1U << kSlotBits) - 1)); }

  Cycle next_ = kNever;
  std::vector<std::uint64_t> entries_;
};

}  // namespace warpsim
