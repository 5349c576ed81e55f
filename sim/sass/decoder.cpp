#include "sass/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernel/opcodes.h"
#include "sass/constant_banks.h"
#include "support/error.h"
#include "support/text.h"

namespace warpsim::sass {
namespace {

using File = Operand::Kind;

u8 predicate_index(const Operand& operand) {
  const bool uniform = operand.kind == File::uniform_predicate && operand.index != kTruePredicate;
  return static_cast<u8>(operand.index + (uniform ? kUniformPredicates : 0));
}

bool is_plain(const Operand& operand) {
  return !operand.minus && !operand.absolute && !operand.inverted && operand.suffix.empty();
}

std::optional<int> position_among(Decoder::Names names, std::string_view name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<int>(found - names.begin()));
}

}  // namespace

Decoder::Decoder(Program& program, const ListedInstruction& listed, Op& decoded)
    : op(decoded), program_(program), listed_(listed), statement_(parse_statement(listed.text)) {
  modifiers_ = split(statement_.opcode, '.');
  if (!modifiers_.empty()) {
    mnemonic_ = modifiers_.front();
    modifiers_.erase(modifiers_.begin());
  }
  if (const auto& guard = statement_.guard) {
    if (!guard->is_predicate()) refuse_operand(*guard);
    op.guard = predicate_index(*guard);
    op.guard_inversion = guard->inverted ? kAllLanes : 0;
    note_read(guard->kind, guard->index, 1);
  }
  classified_ = classify_opcode(statement_.opcode, op);
  read_control_bits();
}

void Decoder::read_control_bits() {
  const u64 bits = listed_.high_word >> 41;
  const auto counter = [&](int shift) {
    const auto index = static_cast<u8>(bits >> shift & 7);
    if (index == 6) refuse("dependence counter 6");
    return index;
  };
  op.control = {.stall = static_cast<u8>(bits & 15),
                .yield = (bits >> 4 & 1) == 0,
                .write_counter = counter(5),
                .read_counter = counter(8),
                .wait_mask = static_cast<u8>(bits >> 11 & 63),
                .reuse = static_cast<u8>(bits >> 17 & 7)};
}

void Decoder::refuse(const std::string& what) { throw Unsupported(what); }

void Decoder::refuse_operand(const Operand& operand) const {
  refuse(fmt::format("the operand {} of {}", in_quotes(operand.text), mnemonic_));
}

void Decoder::finish() {
  if (!modifiers_.empty()) refuse(fmt::format("the modifier .{} of {}", modifiers_.front(), mnemonic_));
  if (operands_left() > 0) refuse_operand(peek());
  if (!classified_ && op.operation == Operation::nop) refuse(fmt::format("the timing of {}", mnemonic_));
}

bool Decoder::has(std::string_view modifier) { return choose({modifier}).has_value(); }

std::optional<int> Decoder::choose(Names choices) {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    if (const auto position = position_among(choices, *modifier)) {
      modifiers_.erase(modifier);
      return position;
    }
  }
  return std::nullopt;
}

int Decoder::require(Names choices) {
  if (const auto position = choose(choices)) return *position;
  refuse(fmt::format("the form {}", statement_.opcode));
}

void Decoder::ignore(Names modifiers) {
  while (choose(modifiers)) {
  }
}

const Operand& Decoder::peek(int ahead) const {
  if (ahead >= operands_left()) refuse(fmt::format("{} with {} operands", mnemonic_, statement_.operands.size()));
  return statement_.operands[next_operand_ + ahead];
}

Operand Decoder::take() {
  const Operand operand = peek();
  ++next_operand_;
  return operand;
}

Operand Decoder::take(Operand::Kind kind) {
  if (peek().kind != kind) refuse_operand(peek());
  return take();
}

std::optional<int> Decoder::take_suffix(Names choices) {
  const auto position = position_among(choices, peek().suffix);
  if (position) statement_.operands[next_operand_].suffix = {};
  return position;
}

bool Decoder::take_minus() {
  if (!peek().minus) return false;
  statement_.operands[next_operand_].minus = false;
  statement_.operands[next_operand_].inverted = true;
  return true;
}

bool Decoder::take_inversion() {
  take_minus();
  return std::exchange(statement_.operands[next_operand_].inverted, false);
}

std::optional<RegisterRange> Decoder::scoreboard_range(File file, int first, int count) {
  const auto range = [&](int last, Register base) -> std::optional<RegisterRange> {
    if (first == last) return std::nullopt;
    if (first + count > last) refuse(fmt::format("{} on registers past the last", mnemonic_));
    if (file == File::general) program_.use_registers(first + count);
    return RegisterRange{static_cast<Register>(base + first), static_cast<u16>(count)};
  };
  if (file == File::general) return range(kZeroRegister, 0);
  if (file == File::uniform) return range(kZeroUniform, kFirstUniformRegister);
  return range(kTruePredicate, file == File::predicate ? kFirstPredicate : kFirstUniformPredicate);
}

void Decoder::note_read(File file, int first, int count) {
  if (const auto range = scoreboard_range(file, first, count)) op.add_read(range->first, range->count);
}

void Decoder::note_write(File file, int first, int count) {
  if (const auto range = scoreboard_range(file, first, count)) op.add_write(range->first, range->count);
}

void Decoder::destination(int words) {
  const Operand operand = take();
  const bool general = operand.kind == File::general;
  if ((!general && operand.kind != File::uniform) || !is_plain(operand)) refuse_operand(operand);
  if (operand.index == (general ? kZeroRegister : kZeroUniform)) return;
  note_write(operand.kind, operand.index, words);
  op.destination = {general ? Destination::Kind::general : Destination::Kind::uniform, static_cast<u8>(operand.index)};
}

void Decoder::predicate_result() {
  const Operand operand = take();
  if (!operand.is_predicate() || !is_plain(operand)) refuse_operand(operand);
  note_write(operand.kind, operand.index, 1);
  const bool discarded = operand.index == kTruePredicate;
  op.predicate_results.at(predicate_count_++) = discarded ? kDiscardedPredicate : predicate_index(operand);
}

int Decoder::predicate_results(int most) {
  int count = 0;
  for (; count < most && next_is_predicate(); ++count) predicate_result();
  return count;
}

void Decoder::add(Source source) { op.sources.at(source_count_++) = source; }

void Decoder::literal_source(u32 value) { add({.index = program_.add_literal({.value = value})}); }

void Decoder::constant_predicate_source(bool value) {
  add({Source::Kind::predicate, value ? Change::none : Change::invert, kTruePredicate});
}

void Decoder::check_constant(int bank, i64 offset) const {
  // Offsets are signed 16-bit fields, so the upper half of a bank is printed as negative.
  const auto at = static_cast<u32>(offset) % kConstantBankBytes;
  const int architecture = program_.architecture();
  const bool known = bank != 0 || at >= parameter_base(architecture) || launch_word_at(architecture, at / 4 * 4);
  if (bank < 0 || bank >= kConstantBanks || !known) refuse(fmt::format("the constant c[{:#x}][{:#x}]", bank, at));
}

void Decoder::constant_source(int bank, i64 offset, Change change) {
  check_constant(bank, offset);
  add({.index = program_.add_literal({bank, static_cast<u16>(offset), change})});
}

Change Decoder::change_of(const Operand& operand, Type type) const {
  const bool integer = type == Type::word || type == Type::pair;
  if (!operand.suffix.empty() || (integer ? operand.absolute : operand.inverted)) refuse_operand(operand);
  if (type == Type::pair && operand.minus) refuse_operand(operand);
  if (integer) return operand.inverted ? Change::invert : operand.minus ? Change::negate : Change::none;
  if (!operand.minus && !operand.absolute) return Change::none;
  const int kind = !operand.absolute ? 0 : operand.minus ? 2 : 1;
  return static_cast<Change>(static_cast<int>(type == Type::f16x2 ? Change::flip_signs : Change::flip_sign) + kind);
}

void Decoder::add_words(const Operand& operand, int words, Change low_change, Change high_change, Slot slot) {
  if (operand.kind == File::constant) {
    if (operand.index != kZeroRegister || operand.uniform != kZeroUniform) refuse_operand(operand);
    op.constant_operand = operand.bank << 16 | static_cast<u16>(operand.value);
  } else if (operand.kind == File::general || operand.kind == File::uniform) {
    note_read(operand.kind, operand.index, words);
  } else {
    refuse_operand(operand);
  }
  const bool general = operand.kind == File::general;
  const bool zero = operand.index == (general ? kZeroRegister : kZeroUniform);
  if (general && !zero && slot != Slot::none) {
    op.slots[static_cast<int>(slot)] = {static_cast<Register>(operand.index), static_cast<u16>(words)};
  }
  for (int word = 0; word < words; ++word) {
    const Change change = word + 1 == words ? high_change : low_change;
    const auto index = static_cast<u16>(operand.index + word);
    if (operand.kind == File::constant) {
      constant_source(operand.bank, operand.value + 4 * word, change);
    } else if (zero) {
      literal_source(bit_change(change)(0));
    } else if (general) {
      add({change == Change::none ? Source::Kind::general : Source::Kind::changed_general, change, index});
    } else {
      add({Source::Kind::uniform, change, index});
    }
  }
}

void Decoder::add_immediate(const Operand& operand, Type type) {
  // The text of a NaN loses its bits, so real numbers are taken from the encoding.
  auto value = operand.kind == File::real ? listed_.low_word >> 32 : static_cast<u64>(operand.value);
  if (operand.kind == File::low_half) value = symbol_value(operand);
  if (operand.kind == File::high_half) value = symbol_value(operand) >> 32;
  if (type == Type::f16x2 && operand.kind == File::real && next_is(File::real)) take();
  if (type == Type::f64) literal_source(0);
  literal_source(static_cast<u32>(value));
  if (type == Type::pair) literal_source(static_cast<u32>(value >> 32));
}

void Decoder::source(Type type, Slot slot) {
  const Operand operand = take();
  if (operand.kind == File::integer || operand.kind == File::real || operand.kind == File::low_half ||
      operand.kind == File::high_half) {
    add_immediate(operand, type);
    return;
  }
  const Change change = change_of(operand, type);
  add_words(operand, type == Type::pair || type == Type::f64 ? 2 : 1, type == Type::pair ? change : Change::none,
            change, slot);
}

void Decoder::sources(Type type, std::initializer_list<Slot> slots) {
  for (const Slot slot : slots) source(type, slot);
}

u8 Decoder::register_range(int words, Slot slot) {
  const Operand operand = take(File::general);
  if (!is_plain(operand)) refuse_operand(operand);
  note_read(File::general, operand.index, words);
  if (operand.index != kZeroRegister) {
    op.slots.at(static_cast<int>(slot)) = {static_cast<Register>(operand.index), static_cast<u16>(words)};
  }
  return static_cast<u8>(operand.index);
}

void Decoder::predicate_source() {
  const Operand operand = take();
  if (!operand.is_predicate() || !operand.suffix.empty()) refuse_operand(operand);
  note_read(operand.kind, operand.index, 1);
  add({Source::Kind::predicate, operand.inverted ? Change::invert : Change::none, predicate_index(operand)});
}

void Decoder::guard_as_source() {
  const bool inverted = std::exchange(op.guard_inversion, 0) != 0;
  add({Source::Kind::predicate, inverted ? Change::invert : Change::none, std::exchange(op.guard, kTruePredicate)});
}

Change Decoder::take_sign_change() {
  const Change change = change_of(peek(), Type::f64);
  statement_.operands[next_operand_].minus = statement_.operands[next_operand_].absolute = false;
  return change;
}

u32 Decoder::immediate() { return static_cast<u32>(take(File::integer).value); }

Address Decoder::symbol_value(const Operand& operand) const {
  if (const auto value = program_.evaluate(operand.name)) return *value;
  refuse(fmt::format("the undefined symbol {}", in_quotes(operand.name)));
}

u32 Decoder::target() {
  const Operand operand = take(File::label);
  if (const auto index = program_.index_at(symbol_value(operand))) return *index;
  refuse_operand(operand);
}

AddressForm Decoder::address(const Operand& operand, bool wide, Slot slot) {
  const auto suffix = position_among({"", "64", "U32", "X4", "X8", "X16"}, operand.suffix);
  if (!suffix || *suffix > (wide ? 2 : 5) || (!wide && *suffix == 1) || operand.minus || operand.inverted) {
    refuse_operand(operand);
  }
  const bool wide_base = wide && operand.suffix != "U32";
  add_words({.kind = File::general, .index = operand.index}, wide_base ? 2 : 1, Change::none, Change::none, slot);
  if (wide && !wide_base) literal_source(0);
  note_read(File::uniform, operand.uniform, wide ? 2 : 1);
  note_read(File::uniform, operand.descriptor, 2);
  return {static_cast<i32>(operand.value), static_cast<u8>(operand.uniform),
          static_cast<u8>(*suffix > 2 ? *suffix - 1 : 0)};
}

}  // namespace warpsim::sass
