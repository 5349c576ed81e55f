// Divergence: which lanes of a warp run next, and where the others wait.
#pragma once

#include <array>
#include <vector>

#include "sass/op.h"

namespace warpsim::sass {

/// One path runs until it blocks, yields or exits. Every call describes what lanes of that path do, once `next`
/// already points past the instruction that they are carrying out.
class Paths {
 public:
  static constexpr int kConvergenceBarriers = 16;

  const Op* next = nullptr;  ///< Null once no lane can run.
  LaneMask active = 0;
  LaneMask alive = 0;

  void start(const Op* entry, LaneMask lanes);

  /// Sends some of the lanes to `target`, to run later.
  void divert(LaneMask lanes, const Op* target);
  /// Holds the lanes until every live lane of `peers` has done the same, here or elsewhere. Then `settle`.
  void meet(LaneMask lanes, LaneMask peers);
  /// The same, but they all go on from one of their places.
  void gather(LaneMask lanes, LaneMask peers);
  /// Releases whoever may go on and, if the running path has no lanes left, picks another.
  void settle();

  void branch(LaneMask taken, const Op* target);
  void exit(LaneMask lanes);
  /// Lets another path run, if one can.
  void take_turns();
  /// The same, and until this path runs again nobody waits for it to converge, since it may be waiting for them.
  void yield();

  [[nodiscard]] LaneMask barrier(int index) const { return barriers_[index]; }
  void set_barrier(int index, LaneMask lanes) { barriers_[index] = lanes; }
  void converge(int index, LaneMask lanes);
  void leave_barrier(int index, LaneMask lanes);

  /// True if that makes the whole warp arrive.
  bool arrive_at_block_barrier(LaneMask lanes);

  [[nodiscard]] u64 fingerprint() const;

 private:
  /// What a path waits for: a convergence barrier by its index, or one of these.
  enum Wait : int { kMeeting = kConvergenceBarriers, kGathering, kBlockBarrier, kNothing };

  struct Path {
    const Op* next;
    LaneMask lanes;
    LaneMask peers;
    int wait;
  };

  void park(const Path& path);
  [[nodiscard]] bool waits_with(const Path& path, const Path& other) const;
  [[nodiscard]] LaneMask arrived_with(const Path& path) const;
  [[nodiscard]] bool may_go_on(const Path& path) const;
  void release(Path waiter);
  bool abandon_convergence();
  bool resume();

  LaneMask yielded_ = 0;
  std::vector<Path> parked_;
  std::array<LaneMask, kConvergenceBarriers> barriers_{};
};

}  // namespace warpsim::sass
