// Small helpers for text that users typed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

/// Without the white space, no-break spaces included, at either end.
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
/// Every piece, empty ones too, trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The form in which keys and choices are compared: lower case, with '_' for '-' and ' '.
std::string canonical_name(std::string_view text);
/// In single quotes for a message, shortened if long and with control characters replaced.
std::string in_quotes(std::string_view text);

/// The candidate that `name` is most likely a slip for, if any is close.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& candidates);
/// The fix for an unknown name: "did you mean 'x'?", or else "choose from a, b, c".
std::string suggest_name(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace warpsim
