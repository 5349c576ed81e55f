// A module's sections before their meaning is read. ELF files and saved disassemblies both come down to this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/cubin.h"

namespace warpsim::binary {

constexpr std::uint64_t kMaxModuleBytes = std::uint64_t{1} << 30;

struct RawSection {
  std::string name;
  std::uint64_t size = 0;
  std::string data;  ///< May stop short of `size`; the rest is zero.
};

struct Object {
  std::string origin;
  int architecture = 0;
  int virtual_architecture = 0;  ///< 0 if only a section says.
  std::vector<RawSection> sections;
  /// Numbered as the `.nv.info` records number them. Section indices here refer to `sections` above.
  std::vector<Symbol> symbols;
  std::vector<int> kernels;  ///< Indices in `symbols`.
  std::vector<Relocation> relocations;
};

/// What a loader does with the section of that name; nothing if it is metadata or debugging information.
std::optional<SectionKind> section_kind(std::string_view name);

/// Reads the kernels' attributes and keeps the sections that a loader needs. The listing is left empty.
Cubin describe_object(const Object& object);

}  // namespace warpsim::binary
