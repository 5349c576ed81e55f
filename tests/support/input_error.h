#pragma once

#include <string>

#include "support/error.h"

namespace warpsim {

/// The message of the InputError that `action` throws.
template <class Action>
std::string input_error(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace warpsim
