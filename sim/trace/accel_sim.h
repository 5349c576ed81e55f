// Accel-Sim's text traces, in and out (docs/formats.md).
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "kernel/overrides.h"
#include "kernel/untimed.h"

namespace warpsim {

/// A folder, a command list or one kernel's file, going by its name or its first bytes.
bool is_accel_sim_trace(const std::filesystem::path& path);
/// Each kernel's file is read, and checked in full, when its launch comes up. Throws InputError or Unsupported.
std::unique_ptr<Workload> open_accel_sim_trace(const std::filesystem::path& path,
                                               const WorkloadOverrides& overrides = {}, int threads = 1);

/// Every file that opening it would read.
std::vector<std::filesystem::path> accel_sim_files(const std::filesystem::path& path);

struct AccelSimExport {
  UntimedResult last;  ///< How the last launch ended. One that did not finish is left out.
  std::int64_t launches = 0;
  std::int64_t warp_instructions = 0;  ///< Lines written.
  std::vector<std::string> notes;      ///< What the format could not hold.
};

/// Runs the workload untimed, and writes `kernelslist.g` and a file for each launch. Creates the folder if need be.
AccelSimExport export_accel_sim_trace(Workload& workload, const Device& device, const std::filesystem::path& folder,
                                      const UntimedOptions& options = {});

}  // namespace warpsim
