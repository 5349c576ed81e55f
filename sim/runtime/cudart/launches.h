#pragma once

#include <cstddef>

#include "runtime/cudart/streams.h"

namespace warpsim::runtime {

/// What goes between <<< and >>>, laid out as cudaLaunchConfig_t begins.
struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes = 0;
  Stream* stream = nullptr;
};

/// Copies the arguments now, and launches the kernel when the work runs.
Work launch_work(const void* stub, const LaunchShape& shape, void** arguments, bool cooperative = false);

}  // namespace warpsim::runtime
