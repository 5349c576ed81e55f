// Numbers as reports and messages spell them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/basics.h"
#include "support/error.h"

namespace warpsim {

/// 1234567 as "1,234,567".
std::string grouped_digits(std::int64_t value);
/// "1 block", "1,024 blocks".
std::string counted(std::int64_t count, std::string_view noun);
/// "48 KiB"
std::string bytes_text(double bytes);
/// "14.4 GB/s"
std::string bandwidth_text(double bytes_per_second);
/// "21.4 us"
std::string duration_text(double nanoseconds);
/// "256", "16x16" or "4x4x2"
std::string shape_text(const Dim3& shape);
/// "X", "X,Y" or "X,Y,Z"; `*` and `x` also separate.
Dim3 parse_shape(const std::string& text, const Location& where);

}  // namespace warpsim
