// Makes a module from instructions written by hand, so that tests need no toolkit.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "binary/cubin.h"

namespace warpsim::sass {

struct Line {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Line(const char* instruction, std::uint64_t high = 0x000fe20000000000, std::uint64_t low = 0)
      : text(instruction), high_word(high), low_word(low) {}

  std::string text;  ///< An instruction, or a label with its colon.
  std::uint64_t high_word;
  std::uint64_t low_word;
};

/// One sm_90 kernel named "test", with 256 bytes of shared memory and two 8-byte parameters at c[0x0][0x210].
inline binary::Cubin assemble(const std::vector<Line>& lines) {
  binary::Cubin cubin{.origin = "test.sass", .architecture = 90};
  cubin.listing = "\t.section\t.text.test,\"ax\",@progbits\ntest:\n";
  unsigned offset = 0;
  for (const Line& line : lines) {
    if (line.text.ends_with(':')) {
      cubin.listing += line.text + "\n";
      continue;
    }
    cubin.listing += fmt::format("  /*{:04x}*/  {} ;  /* {:#018x} */\n  /* {:#018x} */\n", offset, line.text,
                                 line.low_word, line.high_word);
    offset += 16;
  }
  cubin.sections.push_back({.name = ".text.test", .kind = binary::SectionKind::code});
  cubin.kernels.push_back(
      {.name = "test", .code_section = 0, .parameter_bytes = 16, .registers = 16, .shared_bytes = 256});
  return cubin;
}

}  // namespace warpsim::sass
