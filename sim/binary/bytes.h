#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/error.h"

namespace warpsim::binary {

/// Little-endian fields of a file that may be damaged: any read past the end is an InputError.
class ByteView {
 public:
  ByteView(std::string_view bytes, const std::string& origin) : bytes_(bytes), origin_(&origin) {}

  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  [[nodiscard]] std::string_view text() const { return bytes_; }

  [[nodiscard]] ByteView slice(std::uint64_t offset, std::uint64_t count) const {
    if (offset > size() || count > size() - offset) fail("a record runs past the end of its data");
    return {bytes_.substr(offset, count), *origin_};
  }

  template <class T>
  [[nodiscard]] T at(std::uint64_t offset) const {
    T value;
    std::memcpy(&value, slice(offset, sizeof(T)).bytes_.data(), sizeof(T));
    return value;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw damaged(*origin_, cause); }

  static InputError damaged(const std::string& origin, const std::string& cause) {
    return {{origin}, "the compiled code is damaged: " + cause, "build or copy it again"};
  }

 private:
  std::string_view bytes_;
  const std::string* origin_;
};

}  // namespace warpsim::binary
