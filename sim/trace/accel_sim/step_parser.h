#pragma once

#include <deque>
#include <unordered_map>

#include "trace/accel_sim/header.h"
#include "trace/accel_sim/traced_instruction.h"
#include "trace/stored/stored_launch.h"

namespace warpsim::accel_sim {

/// Turns instruction lines into steps. An instruction's fixed fields are parsed once, and after that only compared.
class StepParser {
 public:
  struct Known {
    std::string fields;
    std::uint32_t pc = 0;
    std::uint32_t line = 0;
    TracedInstruction traced;
  };

  explicit StepParser(const TraceHeader& header) : header_(header), by_pc_(kPcSlots) {}

  /// Reads from the source line or the pc to the last address, and sets `step`. Throws BadField or Unsupported.
  const TracedInstruction& parse(Cursor& cursor, Step& step) {
    const auto line = static_cast<std::uint32_t>(header_.has_line_numbers ? cursor.decimal("a source line") : 0);
    const auto pc = static_cast<std::uint32_t>(cursor.hex("a hexadecimal pc"));
    step.active = step.enabled = cursor.skip("ffffffff") ? kAllLanes : read_mask(cursor);
    const Known*& known = by_pc_[pc / 8 % kPcSlots];
    if (known == nullptr || known->pc != pc || known->line != line || !cursor.skip(known->fields)) {
      known = &look_up(cursor, pc, line);
    }
    if (known->traced.has_addresses) {
      read_access(cursor, known->traced.instruction, step);
    } else if (known->traced.instruction.space == Space::constant) {
      step.addresses.fill(0);
    }
    return known->traced;
  }

  /// Hands over the instructions, and the extent of local memory.
  void finish(stored::StoredLaunch& launch);

 private:
  static constexpr std::size_t kPcSlots = 1 << 13;

  static LaneMask read_mask(Cursor& cursor);
  const Known& look_up(Cursor& cursor, std::uint32_t pc, std::uint32_t line);
  void read_access(Cursor& cursor, const Instruction& instruction, Step& step);
  void place_in_windows(const Instruction& instruction, Step& step);

  const TraceHeader& header_;
  std::vector<const Known*> by_pc_;
  std::deque<Known> known_;
  std::unordered_multimap<std::uint64_t, const Known*> by_hash_;
  Address local_start_ = kWindowBytes;
  Address local_end_ = 0;
};

}  // namespace warpsim::accel_sim
