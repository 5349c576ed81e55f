// libFuzzer's entry points. WARPSIM_FUZZ_READER names the reader; tests/fuzz/run.sh sets it and provides seeds.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <random>

#include "fuzz/readers.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

constexpr auto kEdgeNumbers = std::to_array<std::string_view>({"0",
                                                               "1",
                                                               "-1",
                                                               "3",
                                                               "31",
                                                               "33",
                                                               "63",
                                                               "255",
                                                               "256",
                                                               "1025",
                                                               "65535",
                                                               "65536",
                                                               "2147483647",
                                                               "2147483648",
                                                               "4294967295",
                                                               "4294967296",
                                                               "9223372036854775807",
                                                               "-9223372036854775808",
                                                               "18446744073709551615",
                                                               "0x7fffffff",
                                                               "0xffffffff",
                                                               "0x7fffffffffffffff",
                                                               "0xffffffffffffffff",
                                                               "1e18",
                                                               "1e308",
                                                               "1e-308",
                                                               "0.5"});

using InPiece = bool (*)(unsigned char);
bool in_number(unsigned char letter) { return std::isdigit(letter) != 0; }
bool in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }
bool in_line(unsigned char letter) { return letter != '\n'; }

/// The run of such letters at or after a random place.
std::string_view random_piece(std::string_view text, InPiece inside, std::minstd_rand& random) {
  const auto* start = std::find_if(text.begin() + random() % text.size(), text.end(), inside);
  const auto* end = std::find_if_not(start, text.end(), inside);
  while (start != text.begin() && inside(start[-1])) --start;
  return {start, end};
}

/// Changes of single bytes seldom leave text that parses, so this changes a whole number, word or line.
std::string with_piece_replaced(std::string_view text, std::minstd_rand& random) {
  const InPiece kind = std::array{in_number, in_word, in_line}[random() % 3];
  const std::string_view old = random_piece(text, kind, random);
  const bool edge = kind == in_number || (kind == in_word && random() % 4 == 0);
  const std::string_view fresh = edge ? kEdgeNumbers[random() % kEdgeNumbers.size()] : random_piece(text, kind, random);
  return std::string(text).replace(old.data() - text.data(), old.size(), fresh);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  std::minstd_rand random(seed);
  const bool is_text = !input.empty() && input.find('\0') == std::string_view::npos;
  if (!is_text || random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  return with_piece_replaced(input, random).copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const reader = std::getenv("WARPSIM_FUZZ_READER");
  warpsim::fuzz::feed_reader(reader != nullptr ? reader : "trace", {reinterpret_cast<const char*>(data), size});
  return 0;
}
