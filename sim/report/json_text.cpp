#include "report/json_text.h"

#include <nlohmann/json.hpp>

namespace warpsim {

std::string json_string(std::string_view text) {
  std::string safe;
  for (const char c : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

}  // namespace warpsim
