#include "support/number_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>

#include "support/quantity.h"
#include "support/text.h"

namespace warpsim {
namespace {

/// About three significant digits, in the largest of `units` that leaves at least 1.
std::string in_largest_unit(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= step && unit + 1 != units.end(); ++unit) value /= step;
  const int decimals = value >= 100 || value == std::floor(value) ? 0 : value >= 10 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string grouped_digits(std::int64_t value) {
  std::string text = std::to_string(value);
  const int first_digit = value < 0 ? 1 : 0;
  for (int at = static_cast<int>(text.size()) - 3; at > first_digit; at -= 3) text.insert(text.begin() + at, ',');
  return text;
}

std::string counted(std::int64_t count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") || noun.ends_with("s") ? "es" : "s";
  return fmt::format("{} {}{}", grouped_digits(count), noun, count == 1 ? "" : plural);
}

std::string bytes_text(double bytes) { return in_largest_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string bandwidth_text(double bytes_per_second) {
  if (std::isinf(bytes_per_second)) return "unlimited";
  return in_largest_unit(bytes_per_second, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
}

std::string duration_text(double nanoseconds) { return in_largest_unit(nanoseconds, 1000, {"ns", "us", "ms", "s"}); }

std::string shape_text(const Dim3& shape) {
  if (shape.z != 1) return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("{}x{}", shape.x, shape.y) : std::to_string(shape.x);
}

Dim3 parse_shape(const std::string& text, const Location& where) {
  std::string commas = text;
  const bool hexadecimal = text.starts_with("0x");
  std::ranges::replace_if(
      commas, [&](char c) { return c == '*' || (c == 'x' && !hexadecimal); }, ',');
  const std::vector<std::string_view> parts = split(commas, ',');
  const auto refusal = [&](const char* cause) {
    return InputError(where, fmt::format("{} {}", in_quotes(text), cause), "write X, X,Y or X,Y,Z, as in 256 or 16,16");
  };
  if (parts.size() > 3) throw refusal("has more than three dimensions");
  std::array<std::uint32_t, 3> sizes = {1, 1, 1};
  double count = 1;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0 && parts[i].size() == 3 && parts[i][0] == '0')
      throw refusal("looks like one number with its digits grouped");
    const auto size = try_parse_integer(parts[i]);
    if (!size || *size < 1) throw refusal("is not made of positive whole numbers");
    count *= static_cast<double>(*size);
    if (*size > std::numeric_limits<int>::max() || count > 0x1p62) throw refusal("is too large");
    sizes.at(i) = static_cast<std::uint32_t>(*size);
  }
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace warpsim
