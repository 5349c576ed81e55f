#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "support/cache.h"
#include "support/files.h"

namespace warpsim {

inline std::filesystem::path shipped_cuda(const std::string& name) {
  return std::filesystem::path(WARPSIM_SOURCE_DIR) / "traces/cuda" / name;
}

/// Matches a call that throws an InputError with those words.
inline auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

class CodeFiles : public testing::Test {
 protected:
  std::filesystem::path write(const std::string& name, std::string_view contents) const {
    write_file_atomically(folder / name, contents);
    return folder / name;
  }

  ScratchFolder folder;
};

}  // namespace warpsim
