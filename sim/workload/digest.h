#pragma once

#include <filesystem>
#include <string>

#include "device/device.h"
#include "kernel/overrides.h"

namespace warpsim {

/// Text that changes whenever anything that `load_workload` would read does. Throws InputError or Unsupported.
std::string workload_digest(const std::filesystem::path& path, const Device& device,
                            const WorkloadOverrides& overrides);

}  // namespace warpsim
