#include "trace/accel_sim/step_parser.h"

#include <algorithm>
#include <bit>

#include "support/number_text.h"
#include "support/text.h"

namespace warpsim::accel_sim {
namespace {

constexpr const char* kAnAddress = "a hexadecimal address";

void read_lane_addresses(Cursor& cursor, Step& step) {
  const Cursor at_mode = cursor;
  const std::uint64_t mode = cursor.decimal("an address mode");
  if (mode > 2) throw BadField{"address mode 0, 1 or 2", at_mode.peek()};
  LaneMask lanes = step.enabled;
  if (lanes == 0) return;
  Address address = cursor.hex(kAnAddress);
  const Address stride = mode == 1 ? cursor.signed_decimal("a stride") : 0;
  if (mode == 1 && lanes == kAllLanes) {
    for (int lane = 0; lane < kWarpSize; ++lane, address += stride) step.addresses[lane] = address;
    return;
  }
  step.addresses[std::countr_zero(lanes)] = address;
  for (lanes &= lanes - 1; lanes != 0; lanes &= lanes - 1) {
    if (mode == 0) {
      address = cursor.hex(kAnAddress);
    } else {
      address += mode == 1 ? stride : cursor.signed_decimal("an address difference");
    }
    step.addresses[std::countr_zero(lanes)] = address;
  }
}

/// The address fields are either a count and a list, or a base, a count and differences. Only the first is kept.
void read_bulk_copy(Cursor& cursor, Step& step) {
  if (step.enabled == 0) return;
  cursor.hex("a barrier address");
  if (cursor.decimal("a multicast flag") != 0) cursor.hex("a block mask");
  step.amount = static_cast<std::uint32_t>(cursor.decimal("a byte count"));
  cursor.decimal("an out-of-bounds byte count");
  cursor.decimal("an address mode");
  const bool listed = !cursor.peek().starts_with("0x");
  if (listed && cursor.decimal("an address count") == 0) step.amount = 0;
  step.addresses[0] = step.amount > 0 ? cursor.hex(kAnAddress) : 0;
}

}  // namespace

LaneMask StepParser::read_mask(Cursor& cursor) {
  constexpr const char* kWhat = "a mask of 8 hexadecimal digits";
  const Cursor before = cursor;
  const std::uint64_t mask = cursor.hex(kWhat);
  if (mask > kAllLanes) throw BadField{kWhat, before.peek()};
  return static_cast<LaneMask>(mask);
}

// Functions that a kernel calls all count their pc from 0, so a pc alone does not name an instruction.
const StepParser::Known& StepParser::look_up(Cursor& cursor, std::uint32_t pc, std::uint32_t line) {
  const char* start = cursor.position();
  TracedInstruction traced = read_traced_instruction(cursor);
  const std::string_view fields = trim({start, static_cast<std::size_t>(cursor.position() - start)});
  if (fields.size() >= LineSource::kSlack) throw BadField{"an instruction of under 512 characters", fields};
  const std::uint64_t hash = std::hash<std::string_view>()(fields) ^ mix_bits(std::uint64_t{line} << 32 | pc);
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    const Known& known = *entry->second;
    if (known.pc == pc && known.line == line && known.fields == fields) return known;
  }
  if (known_.size() == stored::kMaxInstructions) {
    throw Unsupported("a traced kernel can have at most " + counted(stored::kMaxInstructions, "distinct instruction"));
  }
  traced.instruction.index = known_.size();
  traced.instruction.pc = traced.source.pc = pc;
  traced.source.line = static_cast<int>(line & 0x7fffffffU);
  known_.push_back({std::string(fields), pc, line, std::move(traced)});
  by_hash_.emplace(hash, &known_.back());
  return known_.back();
}

void StepParser::read_access(Cursor& cursor, const Instruction& instruction, Step& step) {
  if (instruction.operation == Operation::bulk_copy) return read_bulk_copy(cursor, step);
  if (instruction.space == Space::none) return;
  read_lane_addresses(cursor, step);
  if (instruction.space != Space::global) place_in_windows(instruction, step);
}

// Shared and local addresses come as offsets or as generic addresses, depending on the tracer.
void StepParser::place_in_windows(const Instruction& instruction, Step& step) {
  step.shared_lanes = step.local_lanes = 0;
  for (LaneMask lanes = step.enabled; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    Address& address = step.addresses[lane];
    const Address in_shared = address - header_.shared_base;
    const Address in_local = address - header_.local_base;
    Space space = instruction.space;
    if (space == Space::generic) {
      if (std::min(in_shared, in_local) >= kWindowBytes) continue;
      space = in_shared <= in_local ? Space::shared : Space::local;
      (space == Space::shared ? step.shared_lanes : step.local_lanes) |= 1U << lane;
    }
    const Address in_window = space == Space::local ? in_local : in_shared;
    address = in_window < kWindowBytes ? in_window : address % kWindowBytes;
    if (space != Space::local) continue;
    local_start_ = std::min(local_start_, address);
    local_end_ = std::max(local_end_, address + instruction.width);
  }
}

void StepParser::finish(stored::StoredLaunch& launch) {
  // The model keeps this many entries for each resident warp.
  int& registers = launch.launch.scoreboard_registers = 1;
  for (Known& known : known_) {
    const auto cover = [&](const RegisterRange& range) {
      if (range.count > 0) registers = std::max(registers, range.first + range.count);
    };
    std::ranges::for_each(known.traced.instruction.writes, cover);
    std::ranges::for_each(known.traced.instruction.reads, cover);
    launch.instructions.push_back(known.traced.instruction);
    launch.sources.push_back(std::move(known.traced.source));
    const char* note = known.traced.note;
    if (note != nullptr && std::ranges::find(launch.notes, note) == launch.notes.end()) launch.notes.emplace_back(note);
  }
  // A stack grows down from the top of its window, so only the part that was touched is given to each thread.
  if (local_end_ == 0) return;
  constexpr Address kWidestAccess = 16;
  launch.local_origin = local_start_ / kWidestAccess * kWidestAccess;
  launch.launch.local_bytes = static_cast<std::int64_t>(round_up(local_end_ - launch.local_origin, kWidestAccess));
}

}  // namespace warpsim::accel_sim
