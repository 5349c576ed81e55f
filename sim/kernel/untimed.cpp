#include "kernel/untimed.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "kernel/barriers.h"
#include "support/number_text.h"

namespace warpsim {
namespace {

/// Issues that a warp gets between two merges. Long enough to amortise them, and short enough that spinning is cheap.
constexpr int kIssuesPerRound = 512;
/// Few enough that their registers stay in the host's cache.
constexpr std::size_t kFirstResidentBlocks = 4;

struct UntimedWarp {
  WarpStream* stream = nullptr;
  const Instruction* next = nullptr;  ///< Null once it has ended.
  int issues_left = 0;
  bool at_barrier = false;
};

/// A place for a block on the chip.
struct UntimedBlock {
  std::unique_ptr<BlockStream> stream;  ///< Null while the place is free.
  std::uint64_t index = 0;
  std::vector<UntimedWarp> warps;
  BlockBarriers barriers;
  int running = 0;
  bool released = false;  ///< A barrier has let warps go since this was cleared.

  auto release() {
    return [this](int warp) {
      warps[warp].at_barrier = false;
      released = true;
    };
  }
};

bool result_arrives_at_merge(const Instruction& instruction) {
  return instruction.operation == Operation::atomic && instruction.write_count > 0 &&
         instruction.space != Space::shared;
}

class UntimedRun {
 public:
  UntimedRun(Kernel& kernel, const Device& device, int blocks_per_sm)
      : kernel_(kernel), launch_(kernel.launch()), warp_slots_(launch_.warps_per_block()) {
    sm_ids_ = device.sm.ids();
    most_resident_ = std::min<std::uint64_t>(sm_ids_.size() * blocks_per_sm, launch_.grid.count());
    blocks_.resize(std::min(kFirstResidentBlocks, most_resident_));
  }

  UntimedResult run(const UntimedOptions& options) {
    while (finished_ < launch_.grid.count()) {
      if (options.interrupt != nullptr && *options.interrupt) return {Status::interrupted, "interrupted", issued_};
      if (issued_ >= options.max_warp_instructions) {
        return {Status::cycle_limit, "still running after " + counted(issued_, "warp instruction"), issued_};
      }
      if (run_round()) continue;
      // The resident blocks may be waiting for later ones.
      if (blocks_.size() < most_resident_) {
        if (any_spinning() || ++slow_rounds_ % kPatientRounds == 0) {
          blocks_.resize(std::min(2 * blocks_.size(), most_resident_));
        }
      } else if (const auto explanation = find_deadlock()) {
        return {Status::deadlock, *explanation, issued_};
      }
    }
    return {Status::finished, "", issued_};
  }

 private:
  /// Rounds in which no block ends before more are admitted, in case warps wait in a way that they cannot report.
  static constexpr int kPatientRounds = 64;

  /// True if a block ended.
  bool run_round() {
    for (std::size_t place = 0; place < blocks_.size(); ++place) {
      if (!blocks_[place].stream && started_ < launch_.grid.count()) start_block(place);
    }
    for (UntimedBlock& block : blocks_) {
      if (block.stream) run_block(block);
    }
    kernel_.merge();
    const std::uint64_t before = finished_;
    for (UntimedBlock& block : blocks_) {
      if (!block.stream || block.running > 0) continue;
      block.stream.reset();
      ++finished_;
    }
    return finished_ > before;
  }

  void start_block(std::size_t place) {
    const auto sm = static_cast<int>(place % sm_ids_.size());
    const int warps = launch_.warps_per_block();
    std::iota(warp_slots_.begin(), warp_slots_.end(), static_cast<int>(place / sm_ids_.size()) * warps);
    UntimedBlock& block = blocks_[place];
    block.index = started_++;
    block.stream = kernel_.start_block({block.index, sm, sm_ids_[sm], warp_slots_.data()});
    block.warps.assign(warps, {});
    block.barriers.reset(warps);
    block.running = warps;
  }

  void run_block(UntimedBlock& block) {
    for (std::size_t index = 0; index < block.warps.size(); ++index) {
      UntimedWarp& warp = block.warps[index];
      warp.issues_left = kIssuesPerRound;
      if (warp.stream != nullptr) continue;
      warp.stream = &block.stream->warp(static_cast<int>(index));
      warp.next = warp.stream->first();
      if (warp.next == nullptr) end_warp(block);
    }
    do {
      block.released = false;
      for (std::size_t index = 0; index < block.warps.size(); ++index) run_warp(block, static_cast<int>(index));
    } while (block.released);
  }

  void run_warp(UntimedBlock& block, int index) {
    UntimedWarp& warp = block.warps[index];
    while (warp.next != nullptr && !warp.at_barrier && warp.issues_left-- > 0) {
      const Instruction& instruction = *warp.next;
      warp.next = warp.stream->issue(issued_++, step_);
      if (instruction.operation == Operation::barrier && step_.enabled != 0 && step_.barrier.arrives) {
        warp.at_barrier = step_.barrier.waits;
        block.barriers.arrive(index, step_.barrier, block.release());
      } else if (result_arrives_at_merge(instruction)) {
        warp.issues_left = 0;
      }
      if (warp.next == nullptr) end_warp(block);
    }
  }

  static void end_warp(UntimedBlock& block) {
    --block.running;
    block.barriers.exit(block.release());
  }

  [[nodiscard]] bool any_spinning() const {
    for (const UntimedBlock& block : blocks_) {
      for (const UntimedWarp& warp : block.warps) {
        if (warp.next != nullptr && !warp.at_barrier && warp.stream->spinning_on()) return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::optional<std::string> find_deadlock() const {
    std::string spinner;
    std::string at_barrier;
    for (const UntimedBlock& block : blocks_) {
      if (!block.stream && started_ < launch_.grid.count()) return std::nullopt;
      for (const UntimedWarp& warp : block.warps) {
        if (warp.next == nullptr) continue;
        const auto cause = warp.at_barrier ? "a barrier" : warp.stream->spinning_on();
        if (!cause) return std::nullopt;
        std::string& first = warp.at_barrier ? at_barrier : spinner;
        if (!first.empty()) continue;
        first = fmt::format("warp {} of block {} waits for {}", &warp - block.warps.data(), block.index, *cause);
      }
    }
    std::string explanation = "no warp can go on: " + (spinner.empty() ? at_barrier : spinner);
    if (started_ == launch_.grid.count()) return explanation;
    return fmt::format("{}; block {} cannot start, as the device holds only {} at once", explanation, started_,
                       counted(static_cast<std::int64_t>(most_resident_), "block"));
  }

  Kernel& kernel_;
  const Launch& launch_;
  std::vector<int> warp_slots_;
  std::vector<int> sm_ids_;
  std::size_t most_resident_ = 0;
  std::vector<UntimedBlock> blocks_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
  std::int64_t issued_ = 0;
  std::int64_t slow_rounds_ = 0;
  Step step_;
};

}  // namespace

UntimedResult run_untimed(Kernel& kernel, const Device& device, const UntimedOptions& options) {
  const Occupancy occupancy = compute_occupancy(device, kernel.launch().demand());
  if (occupancy.blocks_per_sm == 0) return {Status::cannot_launch, occupancy.refusal};
  return UntimedRun(kernel, device, occupancy.blocks_per_sm).run(options);
}

}  // namespace warpsim
