#include "trace/accel_sim/instruction_table.h"

#include <algorithm>

#include "support/number_text.h"

namespace warpsim::accel_sim {

const InstructionTable::Entry& InstructionTable::add(std::uint32_t pc, std::uint32_t line, std::string_view fields,
                                                     TracedInstruction traced) {
  traced.instruction.pc = traced.source.pc = pc;
  traced.source.line = static_cast<int>(line & 0x7fffffffU);
  const std::lock_guard lock(adding_);
  if (entries_.size() > stored::kMaxInstructions) {
    throw Unsupported("a traced kernel can have at most " + counted(stored::kMaxInstructions, "distinct instruction"));
  }
  const auto id = static_cast<std::uint32_t>(entries_.size());
  return entries_.try_emplace({pc, line, std::string(fields)}, Entry{id, std::move(traced)}).first->second;
}

void InstructionTable::add(const LocalExtent& extent) {
  const std::lock_guard lock(adding_);
  local_.cover(extent);
}

void InstructionTable::finish(stored::StoredLaunch& launch) {
  // The model keeps this many entries for each resident warp.
  int& registers = launch.launch.scoreboard_registers = 1;
  const auto cover = [&](const RegisterRange& range) {
    if (range.count > 0) registers = std::max(registers, range.first + range.count);
  };
  launch.instructions.resize(entries_.size());
  for (auto& [key, entry] : entries_) {
    Instruction& instruction = launch.instructions[entry.id] = entry.traced.instruction;
    instruction.index = launch.sources.size();
    launch.sources.push_back(std::move(entry.traced.source));
    std::ranges::for_each(instruction.writes, cover);
    std::ranges::for_each(instruction.reads, cover);
    const char* note = entry.traced.note;
    if (note != nullptr && std::ranges::find(launch.notes, note) == launch.notes.end()) launch.notes.emplace_back(note);
  }
  // A stack grows down from the top of its window, so only the part that was touched is given to each thread.
  if (local_.end == 0) return;
  constexpr Address kWidestAccess = 16;
  launch.local_origin = local_.start / kWidestAccess * kWidestAccess;
  launch.launch.local_bytes = static_cast<std::int64_t>(round_up(local_.end - launch.local_origin, kWidestAccess));
}

}  // namespace warpsim::accel_sim
