// What a warp's next instruction has to wait for.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "core/result.h"
#include "kernel/instruction.h"
#include "support/prefetch.h"

namespace warpsim {

/// When a result is ready and what waiting for it is called, packed so that the later of two is the greater.
class Readiness {
 public:
  Readiness() = default;
  Readiness(Cycle cycle, Stall reason) : bits_(cycle << kReasonBits | static_cast<int>(reason)) {}
  /// A result whose time the load-store unit will report under `ticket`.
  static Readiness awaiting(int ticket, Stall reason) { return {kNever + ticket, reason}; }

  [[nodiscard]] Cycle cycle() const { return bits_ >> kReasonBits; }
  [[nodiscard]] Stall reason() const { return static_cast<Stall>(bits_ & ((1 << kReasonBits) - 1)); }
  [[nodiscard]] bool is_known() const { return cycle() < kNever; }
  bool operator==(const Readiness&) const = default;
  bool operator<(const Readiness& other) const { return bits_ < other.bits_; }

 private:
  static constexpr int kReasonBits = 5;
  std::int64_t bits_ = 0;
};

/// The time at which each register's latest value is ready. Every write makes a fresh value, so none waits for another.
class Scoreboard {
 public:
  using Writes = std::array<RegisterRange, Instruction::kMaxWrites>;

  void resize(int registers) { ready_.resize(registers); }
  void prefetch() const {
    constexpr std::size_t kCommonRegisters = 32;
    prefetch_bytes(ready_.data(), std::min(ready_.size(), kCommonRegisters) * sizeof(Readiness));
  }

  [[nodiscard]] Readiness sources_ready(const Instruction& instruction) const {
    Readiness latest;
    for (int i = 0; i < instruction.read_count; ++i) {
      const RegisterRange range = instruction.reads[i];
      for (int k = 0; k < range.count; ++k) latest = std::max(latest, ready_[range.first + k]);
    }
    return latest;
  }

  void write(const Instruction& instruction, Readiness ready) {
    for (int i = 0; i < instruction.write_count; ++i) {
      const RegisterRange range = instruction.writes[i];
      for (int k = 0; k < range.count; ++k) ready_[range.first + k] = ready;
    }
  }

  /// Registers that have been written again since are left alone.
  void resolve(const Writes& writes, Readiness awaited, Readiness ready) {
    for (const RegisterRange range : writes) {
      for (int k = 0; k < range.count; ++k) {
        if (ready_[range.first + k] == awaited) ready_[range.first + k] = ready;
      }
    }
  }

 private:
  std::vector<Readiness> ready_;
};

/// The six counters through which compiled code waits for instructions of variable latency.
class DependenceCounters {
 public:
  static constexpr int kCounters = 6;

  /// Counts an instruction until `ready`. Does nothing for ControlBits::kNoCounter.
  void add(int counter, Readiness ready) {
    if (counter >= kCounters) return;
    if (history_ != nullptr) history_->latest[counter][history_->added[counter]++ % kHistory] = ready;
    if (ready.is_known()) {
      latest_[counter] = std::max(latest_[counter], ready);
    } else {
      ++unknown_[counter];
      unknown_reason_[counter] = ready.reason();
    }
  }

  void resolve(int counter, Readiness awaited, Readiness ready) {
    if (counter >= kCounters) return;
    --unknown_[counter];
    latest_[counter] = std::max(latest_[counter], ready);
    if (history_ != nullptr)
      std::replace(history_->latest[counter].begin(), history_->latest[counter].end(), awaited, ready);
  }

  /// When every counter in `mask` is zero.
  [[nodiscard]] Readiness all_zero(unsigned mask) const {
    Readiness latest;
    for (mask &= (1U << kCounters) - 1; mask != 0; mask &= mask - 1) {
      const int counter = std::countr_zero(mask);
      if (unknown_[counter] != 0) return {kNever, unknown_reason_[counter]};
      latest = std::max(latest, latest_[counter]);
    }
    return latest;
  }

  /// When no more than `count` are left. The compiler asks this only of instructions that finish in order.
  [[nodiscard]] Readiness at_most(int counter, int count) const {
    if (counter >= kCounters) return {};
    if (count == 0 || history_ == nullptr) return all_zero(1U << counter);
    return history_
        ->latest[counter][(history_->added[counter] + 2 * kHistory - 1 - std::min(count, kHistory - 1)) % kHistory];
  }

  /// Until this is called, `at_most` waits for zero. Few kernels need more, and keeping track costs time.
  void keep_history() {
    if (history_ == nullptr) history_ = std::make_unique<History>();
  }

 private:
  static constexpr int kHistory = 8;

  struct History {
    std::array<std::uint8_t, kCounters> added{};
    std::array<std::array<Readiness, kHistory>, kCounters> latest;
  };

  std::array<std::uint16_t, kCounters> unknown_{};
  std::array<Stall, kCounters> unknown_reason_{};
  std::array<Readiness, kCounters> latest_;
  std::unique_ptr<History> history_;
};

}  // namespace warpsim
