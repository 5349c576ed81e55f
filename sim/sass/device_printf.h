// The formatting of a device-side printf.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "support/basics.h"

namespace warpsim::sass {

using ReadByte = std::function<std::uint8_t(Address)>;

struct PrintedText {
  std::string text;
  int arguments = 0;
};

/// Up to the terminating zero, or `most` bytes.
std::string read_c_string(Address address, const ReadByte& read, std::size_t most = std::string::npos);

/// The arguments lie one after another, each aligned to its size. A conversion that C lacks is printed as it stands.
PrintedText format_printf(Address format, Address arguments, const ReadByte& read);

}  // namespace warpsim::sass
