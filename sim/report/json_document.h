// What the JSON reports share. For their .cpp files alone: it is slow to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace warpsim {

using OrderedJson = nlohmann::ordered_json;

constexpr int kJsonFormat = 1;

/// Indented, and ending in a newline.
std::string json_document(const OrderedJson& value);

}  // namespace warpsim
