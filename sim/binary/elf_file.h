// ELF files: cubins, and the host programs that carry them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/cubin.h"

namespace warpsim::binary {

bool is_elf(std::string_view bytes);

/// Everything but the listing, which takes nvdisasm. Throws InputError or Unsupported.
Cubin read_elf(std::string_view bytes, const std::string& origin);

/// How a host program reaches CUDA.
struct ProgramLinkage {
  bool dynamic = false;      ///< It uses the dynamic loader.
  bool device_code = false;  ///< It embeds kernels.
  bool stripped = true;
  std::vector<std::string> libraries;  ///< Those that it names as needed.
  std::vector<std::string> imports;    ///< The symbols that it takes from them.
};

/// Nothing if it is not an ELF file that can be read, such as a script.
std::optional<ProgramLinkage> read_linkage(const std::filesystem::path& program);

}  // namespace warpsim::binary
