// Text in the encodings that editors and spreadsheets save.
#include <algorithm>
#include <array>

#include "support/files.h"

namespace warpsim {
namespace {

using std::string_view_literals::operator""sv;

struct WideEncoding {
  std::string_view mark;
  std::size_t unit_bytes;
  bool big_endian;
};

// UTF-32 first, because its little-endian mark begins like UTF-16's.
constexpr std::array<WideEncoding, 4> kWideEncodings = {
    {{"\xff\xfe\0\0"sv, 4, false}, {"\0\0\xfe\xff"sv, 4, true}, {"\xff\xfe"sv, 2, false}, {"\xfe\xff"sv, 2, true}}};
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80 >> trailing & 0xff) | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

char32_t code_unit(std::string_view bytes, std::size_t at, const WideEncoding& encoding) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    unit = unit << 8 | static_cast<unsigned char>(bytes[at + (encoding.big_endian ? i : encoding.unit_bytes - 1 - i)]);
  }
  return unit;
}

std::string from_wide(std::string_view bytes, const WideEncoding& encoding, const Location& where) {
  const auto damaged = [&] {
    return InputError(where, "this is not text, or is damaged UTF-" + std::to_string(8 * encoding.unit_bytes),
                      "save it as UTF-8");
  };
  if (bytes.size() % encoding.unit_bytes != 0) throw damaged();
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += encoding.unit_bytes) {
    char32_t code = code_unit(bytes, at, encoding);
    if (encoding.unit_bytes == 2 && code >> 10 == 0xd800 >> 10 && at + 2 < bytes.size()) {
      const char32_t low = code_unit(bytes, at += 2, encoding);
      if (low >> 10 != 0xdc00 >> 10) throw damaged();
      code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) throw damaged();
    append_utf8(text, code);
  }
  return text;
}

bool is_utf8(std::string_view bytes) {
  int owed = 0;
  for (const unsigned char byte : bytes) {
    if (((byte & 0xc0) == 0x80) != (owed > 0) || byte == 0xc0 || byte == 0xc1 || byte > 0xf4) return false;
    owed = owed > 0 ? owed - 1 : byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : byte >= 0xc0 ? 1 : 0;
  }
  return owed == 0;
}

std::string from_windows_1252(std::string_view bytes) {
  // The only bytes that differ from Latin-1 are 0x80 to 0x9f.
  constexpr std::u16string_view kHighBytes = u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  static_assert(kHighBytes.size() == 32);
  std::string text;
  for (const unsigned char byte : bytes) append_utf8(text, (byte & 0xe0) == 0x80 ? kHighBytes[byte - 0x80] : byte);
  return text;
}

std::string to_utf8(std::string_view bytes, const Location& where) {
  for (const WideEncoding& encoding : kWideEncodings) {
    if (bytes.starts_with(encoding.mark)) return from_wide(bytes.substr(encoding.mark.size()), encoding, where);
  }
  // Without a mark, UTF-16 shows itself by the zero half of its first character.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return from_wide(bytes, {{}, 2, bytes[0] == 0}, where);
  while (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());
  return is_utf8(bytes) ? std::string(bytes) : from_windows_1252(bytes);
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string decode_text(std::string_view bytes, const Location& where) {
  std::string text = to_utf8(bytes, where);
  if (text.ends_with('\x1a')) text.pop_back();  // the end-of-file mark of DOS
  if (text.find('\0') != std::string::npos) throw InputError(where, "this is not a text file: it holds zero bytes");
  if (text.find('\r') != std::string::npos) unify_line_ends(text);
  return text;
}

}  // namespace warpsim
