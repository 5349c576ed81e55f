// Turns one statement into an Op. An instruction's decoding function asks for its modifiers and operands in order;
// whatever it does not ask for is refused by name.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sass/program.h"

namespace warpsim::sass {

/// How an operand's bits are read, which decides its width and what - and |x| mean.
enum class Type : u8 { word, pair, f32, f64, f16x2 };
/// The hardware's operand slots, for register banks and reuse.
enum class Slot : u8 { a, b, c, none };

class Decoder {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Reads the guard, the control bits and the instruction's class.
  Decoder(Program& program, const ListedInstruction& listed, Op& decoded);

  Op& op;

  [[nodiscard]] std::string_view mnemonic() const { return mnemonic_; }
  [[nodiscard]] const Program& program() const { return program_; }
  /// Throws Unsupported, as does every call below that does not find what it needs.
  [[noreturn]] static void refuse(const std::string& what);
  [[noreturn]] void refuse_operand(const Operand& operand) const;
  /// Refuses anything that is left, and completes the Op.
  void finish();

  /// Takes the modifier if it is there.
  bool has(std::string_view modifier);
  /// Takes the earliest modifier that is among `choices`, and returns its position in them.
  std::optional<int> choose(Names choices);
  int require(Names choices);
  /// Takes modifiers that do not change the result.
  void ignore(Names modifiers);

  [[nodiscard]] int operands_left() const { return static_cast<int>(statement_.operands.size() - next_operand_); }
  [[nodiscard]] bool next_is(Operand::Kind kind) const { return operands_left() > 0 && peek().kind == kind; }
  [[nodiscard]] bool next_is_predicate() const { return operands_left() > 0 && peek().is_predicate(); }
  [[nodiscard]] const Operand& peek(int ahead = 0) const;
  Operand take();
  Operand take(Operand::Kind kind);
  /// Takes an operand whose suffix the caller deals with; returns the suffix's position among the choices.
  std::optional<int> take_suffix(Names choices);
  /// Turns the next operand's minus into a bitwise not, so that the caller can add the 1 where it carries.
  bool take_minus();
  /// Takes the next operand's minus or bitwise not, for the caller to apply.
  bool take_inversion();
  /// Takes the next operand's minus and |x|, for the caller to apply.
  Change take_sign_change();

  void destination(int words = 1);
  void predicate_result();
  /// Takes up to `most` predicate results, and returns how many there were.
  int predicate_results(int most);
  void source(Type type, Slot slot);
  /// One source for each slot.
  void sources(Type type, std::initializer_list<Slot> slots);
  /// Consecutive general registers that the handler reads for itself. Returns the first, which may be RZ.
  u8 register_range(int words, Slot slot);
  void predicate_source();
  /// True if it is left out.
  void optional_predicate_source() { next_is_predicate() ? predicate_source() : constant_predicate_source(true); }
  /// Leaves the guard to the handler, as a predicate source.
  void guard_as_source();
  void literal_source(u32 value);
  /// Adds the last source again.
  void repeat_source() { add(op.sources.at(source_count_ - 1)); }
  void constant_predicate_source(bool value);
  u32 immediate();
  /// The position in the program of a label.
  u32 target();
  Address symbol_value(const Operand& operand) const;
  /// Adds two sources for a 64-bit address, and one for a narrow one.
  AddressForm address(const Operand& operand, bool wide, Slot slot = Slot::a);
  /// Refuses a word of bank 0 whose meaning we do not know.
  void check_constant(int bank, i64 offset) const;
  void constant_source(int bank, i64 offset, Change change = Change::none);

  /// For registers that an instruction uses without naming them.
  void note_read(Operand::Kind file, int first, int count);
  void note_write(Operand::Kind file, int first, int count);

 private:
  void read_control_bits();
  void add(Source source);
  void add_words(const Operand& operand, int words, Change low_change, Change high_change, Slot slot);
  void add_immediate(const Operand& operand, Type type);
  [[nodiscard]] Change change_of(const Operand& operand, Type type) const;
  [[nodiscard]] std::optional<RegisterRange> scoreboard_range(Operand::Kind file, int first, int count);

  Program& program_;
  const ListedInstruction& listed_;
  Statement statement_;
  std::string_view mnemonic_;
  std::vector<std::string_view> modifiers_;
  std::size_t next_operand_ = 0;
  std::size_t source_count_ = 0;
  std::size_t predicate_count_ = 0;
  bool classified_ = false;
};

}  // namespace warpsim::sass
