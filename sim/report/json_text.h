#pragma once

#include <string>
#include <string_view>

namespace warpsim {

/// A quoted JSON string for output that is streamed rather than built as a tree. It is safe inside a <script> element.
std::string json_string(std::string_view text);

}  // namespace warpsim
