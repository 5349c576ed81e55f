#include "support/error.h"

namespace warpsim {
namespace {

std::string compose_message(const Location& where, const std::string& cause, const std::string& fix) {
  std::string message = where.file;
  if (where.line > 0) message += ":" + std::to_string(where.line);
  if (!message.empty()) message += ": ";
  message += cause;
  if (!fix.empty()) message += "; " + fix;
  return message;
}

}  // namespace

InputError::InputError(const Location& where, const std::string& cause, const std::string& fix)
    : std::runtime_error(compose_message(where, cause, fix)) {}

}  // namespace warpsim
