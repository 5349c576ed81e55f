#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace warpsim {

/// The number that all of `digits` spells, with no blanks or prefix. For what people write, see support/quantity.h.
template <class T, class... Base>
std::optional<T> from_digits(std::string_view digits, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

}  // namespace warpsim
