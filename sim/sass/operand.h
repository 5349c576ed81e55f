// The syntax of one disassembled instruction.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace warpsim::sass {

constexpr int kZeroRegister = 255;
constexpr int kZeroUniform = 63;
constexpr int kTruePredicate = 7;

struct Operand {
  enum class Kind : std::uint8_t {
    general,            ///< R4, RZ
    uniform,            ///< UR4, URZ
    predicate,          ///< P0, PT
    uniform_predicate,  ///< UP0, UPT
    integer,            ///< 0x10, -0x1
    real,               ///< 0.5, +INF; its bits are in the encoding
    constant,           ///< c[0x3][R2+0x10]
    memory,             ///< desc[UR4][R2.64+UR6+0x10]
    label,              ///< `(.L_x_3)
    low_half,           ///< 32@lo(NAME)
    high_half,          ///< 32@hi(NAME)
    name,               ///< SR_TID.X, B0, PR, and whatever else
  };

  Kind kind = Kind::name;
  std::string_view text;    ///< All of it.
  std::string_view name;    ///< Of a label, a half or a name.
  std::string_view suffix;  ///< "H0_H0" or, in an address, "64" or "X4". Never "reuse".
  bool minus = false;
  bool absolute = false;
  bool inverted = false;  ///< ~ or !
  bool reused = false;
  int index = 0;                  ///< Of a register or predicate; the general register of an address.
  std::int64_t value = 0;         ///< An integer, or the offset of an address.
  int uniform = kZeroUniform;     ///< Added to an address.
  int descriptor = kZeroUniform;  ///< Carries the cache policy of an address.
  int bank = 0;

  [[nodiscard]] bool is_predicate() const { return kind == Kind::predicate || kind == Kind::uniform_predicate; }
};

struct Statement {
  std::optional<Operand> guard;
  std::string_view opcode;  ///< With its modifiers.
  std::vector<Operand> operands;
};

/// Never fails: what it cannot make out becomes an operand of kind `name`, which no instruction accepts.
Statement parse_statement(std::string_view text);

std::string_view strip_blanks(std::string_view text);
/// The whole of `text` as digits.
std::optional<std::uint64_t> parse_digits(std::string_view text, int base);
/// The number of `text` such as "B3", given the prefix "B", if it is below `count`.
std::optional<int> parse_numbered(std::string_view text, std::string_view prefix, int count);

}  // namespace warpsim::sass
