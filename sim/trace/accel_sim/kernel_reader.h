#pragma once

#include <filesystem>
#include <memory>

#include "trace/stored/stored_launch.h"

namespace warpsim::accel_sim {

/// Reads one kernel's file, grouped or raw, in a single pass. Throws InputError or Unsupported.
std::shared_ptr<stored::StoredLaunch> read_kernel_file(const std::filesystem::path& path,
                                                       const WorkloadOverrides& overrides);

}  // namespace warpsim::accel_sim
