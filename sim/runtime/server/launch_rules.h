// What a real driver checks before it launches a kernel.
#pragma once

#include <optional>
#include <string>

#include "binary/cubin.h"
#include "device/device.h"
#include "runtime/protocol.h"

namespace warpsim::runtime {

struct LaunchRefusal {
  Error error;
  std::string reason;
};

std::optional<LaunchRefusal> check_launch(const request::Launch& launch, const binary::KernelInfo& kernel,
                                          const Device& device);

/// Per SM; 0 if the block does not fit.
int resident_blocks(const binary::KernelInfo& kernel, int threads, std::uint64_t dynamic_shared_bytes,
                    const Device& device);

/// The largest block that the kernel's registers and launch bounds allow.
int largest_block(const binary::KernelInfo& kernel, const Device& device);

}  // namespace warpsim::runtime
