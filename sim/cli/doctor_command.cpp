#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "binary/load.h"
#include "binary/toolchain.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "runtime/server/exec.h"
#include "support/cache.h"
#include "support/files.h"

namespace warpsim::cli {
namespace {

constexpr int kOldestToolkit = 12;
constexpr int kNewestToolkit = 13;

/// A table of what was found, and the fix for each thing that was not.
class Checkup {
 public:
  /// Returns the tool's major version; 0 if it is of no use.
  int check_tool(const binary::Tool& tool) {
    const auto path = binary::find_tool(tool);
    const auto version = path ? binary::tool_version(*path) : std::nullopt;
    table_.add({tool.name, version.value_or(path ? "broken" : "missing"), path ? printable(path->string()) : ""});
    if (!version) {
      advise(fmt::format("{} is needed for {}: {}.", tool.name, tool.needed_for, binary::how_to_get(tool)));
      return 0;
    }
    const int major = std::atoi(version->c_str());
    if (major < kOldestToolkit || major > kNewestToolkit) {
      advise(fmt::format("{} {} is outside the supported range, CUDA {} to {}.", tool.name, *version, kOldestToolkit,
                         kNewestToolkit));
    }
    return major;
  }

  bool check_path(const char* name, const std::optional<std::filesystem::path>& path, const char* fix) {
    table_.add({name, path ? "found" : "missing", path ? printable(path->string()) : ""});
    if (!path) advise(fix);
    return path.has_value();
  }

  void advise(const std::string& fix) { advice_ += '\n' + wrapped(fix, style_.columns); }

  void print(const TextTable& abilities) const {
    std::cout << style_.bold("Found") << '\n'
              << table_.render(style_) << '\n'
              << style_.bold("So warpsim can run") << '\n'
              << abilities.render(style_) << advice_;
  }

 private:
  TextStyle style_ = terminal_style(STDOUT_FILENO);
  TextTable table_{"lll"};
  std::string advice_;
};

std::optional<std::filesystem::path> presets_folder() {
  try {
    return data_folder("configs");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

int run_doctor(const Arguments& /*arguments*/) {
  Checkup checkup;
  const int nvcc = checkup.check_tool(binary::kNvcc);
  const int ptxas = checkup.check_tool(binary::kPtxas);
  const int nvdisasm = checkup.check_tool(binary::kNvdisasm);
  if (nvdisasm != 0 && nvdisasm < std::max(nvcc, ptxas)) {
    checkup.advise("nvdisasm is older than the compiler, whose output it may not read: install a matching one.");
  }
  const bool stand_in = checkup.check_path("stand-in runtime", runtime::find_stand_in(),
                                           "The stand-in runtime belongs in lib/warpsim: reinstall warpsim.");
  checkup.check_path("presets", presets_folder(),
                     "Reinstall warpsim, or set WARPSIM_DATA to the folder above configs.");
  checkup.check_path("cache", cache_folder(),
                     "Every run compiles afresh: set WARPSIM_CACHE to a folder you can write.");

  TextTable abilities("ll");
  const auto add = [&](bool can, const std::string& what) { abilities.add({can ? "yes" : "no", what}); };
  add(true, "YAML traces, saved disassemblies, recordings and Accel-Sim traces");
  add(nvdisasm != 0, fmt::format("launches of cubins (sm_{})", fmt::join(binary::kArchitectures, ", sm_")));
  add(nvdisasm != 0 && ptxas != 0, "launches of PTX");
  add(nvdisasm != 0 && nvcc != 0, "launches of .cu files");
  add(nvdisasm != 0 && stand_in, "exec on a built program");
  add(nvdisasm != 0 && stand_in && nvcc != 0, "exec on a .cu file");
  checkup.print(abilities);
  return kExitDone;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Say which CUDA tools were found, and how to get the rest",
          .description =
              "Only CUDA input needs NVIDIA's tools, and none of it needs a GPU or a driver. Each tool is sought in "
              "its own variable (WARPSIM_NVCC, WARPSIM_PTXAS, WARPSIM_NVDISASM), CUDA_HOME, CUDA_PATH, PATH, beside "
              "nvcc, and in /usr/local/cuda.",
          .examples = {{"doctor", "Check this installation"}},
          .run = run_doctor};
}

}  // namespace warpsim::cli
