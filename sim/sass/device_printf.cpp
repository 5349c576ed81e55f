#include "sass/device_printf.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <optional>
#include <string_view>

#include "sass/operand.h"

namespace warpsim::sass {
namespace {

/// The size of CUDA's buffer for printf, which no one field can exceed.
constexpr int kWidestField = 1 << 20;

class Formatter {
 public:
  Formatter(std::string_view format, Address arguments, const ReadByte& read)
      : rest_(format), next_argument_(arguments), read_(read) {}

  PrintedText run() {
    while (!rest_.empty()) {
      const std::size_t plain = std::min(rest_.find('%'), rest_.size());
      printed_.text += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (!rest_.empty()) convert();
    }
    return printed_;
  }

 private:
  std::uint64_t argument(Address bytes) {
    next_argument_ = round_up(next_argument_, bytes);
    std::uint64_t value = 0;
    for (Address i = 0; i < bytes; ++i) value |= std::uint64_t{read_(next_argument_++)} << 8 * i;
    ++printed_.arguments;
    return value;
  }

  std::string_view take_any_of(std::string_view characters, std::size_t most = std::string_view::npos) {
    const std::string_view taken = rest_.substr(0, std::min(rest_.find_first_not_of(characters), most));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  int take_number() {
    if (!take_any_of("*", 1).empty()) return std::clamp(static_cast<int>(argument(4)), -kWidestField, kWidestField);
    return static_cast<int>(
        std::min<std::uint64_t>(parse_digits(take_any_of("0123456789"), 10).value_or(0), kWidestField));
  }

  template <class Value>
  void append(const std::string& conversion, Value value) {
    const std::string format = "%" + flags_ + "*.*" + conversion;
    std::string field(std::max(std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value), 0), '\0');
    std::snprintf(field.data(), field.size() + 1, format.c_str(), width_, precision_, value);
    printed_.text += field;
  }

  void append_integer(char kind, std::string_view length) {
    const int bits = length.empty() ? 32 : length == "hh" ? 8 : length == "h" ? 16 : 64;
    const std::uint64_t at_top = argument(bits == 64 ? 8 : 4) << (64 - bits);
    const bool is_signed = kind == 'd' || kind == 'i';
    append(std::string("ll") + kind,
           is_signed ? static_cast<long long>(at_top) >> (64 - bits) : static_cast<long long>(at_top >> (64 - bits)));
  }

  void convert() {
    const std::string_view start = rest_;
    rest_.remove_prefix(1);
    flags_ = take_any_of("-+ #0");
    width_ = take_number();
    precision_ = take_any_of(".", 1).empty() ? -1 : take_number();
    const std::string_view length = take_any_of("hlzjtL");
    const std::string_view kind = take_any_of("diouxXcfFeEgGaAsp%", 1);
    if (kind.empty()) {
      printed_.text += start.substr(0, start.size() - rest_.size());
    } else if (kind == "%") {
      printed_.text += '%';
    } else if (kind == "s") {
      const Address text = argument(8);
      append("s", text == 0 ? "(null)" : read_c_string(text, read_, static_cast<std::size_t>(precision_)).c_str());
    } else if (kind == "p") {
      append("p", reinterpret_cast<void*>(argument(8)));
    } else if (kind == "c") {
      append("c", static_cast<int>(argument(4)));
    } else if (kind.find_first_of("diouxX") == 0) {
      append_integer(kind.front(), length);
    } else {
      append(std::string(kind), std::bit_cast<double>(argument(8)));
    }
  }

  std::string_view rest_;
  Address next_argument_;
  const ReadByte& read_;
  PrintedText printed_;
  std::string flags_;
  int width_ = 0;
  int precision_ = -1;
};

}  // namespace

std::string read_c_string(Address address, const ReadByte& read, std::size_t most) {
  std::string text;
  while (text.size() < most) {
    const std::uint8_t byte = read(address + text.size());
    if (byte == 0) break;
    text += static_cast<char>(byte);
  }
  return text;
}

PrintedText format_printf(Address format, Address arguments, const ReadByte& read) {
  if (format == 0) return {.arguments = -1};
  return Formatter(read_c_string(format, read), arguments, read).run();
}

}  // namespace warpsim::sass
