// Runs a kernel for its effects alone.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <string>

#include "kernel/kernel.h"
#include "kernel/status.h"

namespace warpsim {

struct UntimedOptions {
  std::int64_t max_warp_instructions = std::numeric_limits<std::int64_t>::max();
  const std::atomic<bool>* interrupt = nullptr;
};

struct UntimedResult {
  Status end = Status::finished;  ///< `cycle_limit` stands for the limit on instructions.
  std::string message;            ///< Explains any end but `finished`.
  std::int64_t warp_instructions = 0;
};

/// Carries out every instruction, with no timing model, on the calling thread. Blocks start in order, and as many
/// become resident as the device admits if the first ones wait for them. The clock that warps see counts issues.
/// What the kernel throws (KernelFault, Unsupported, InputError) passes through.
UntimedResult run_untimed(Kernel& kernel, const Device& device, const UntimedOptions& options = {});

}  // namespace warpsim
