// The executable that the stand-in was loaded into.
#pragma once

namespace warpsim::runtime {

/// The major version of the CUDA runtime that it was linked with: 12 or 13.
int linked_runtime_major();

}  // namespace warpsim::runtime
