#include "sass/instructions/addressing.h"

#include <fmt/core.h>

namespace warpsim::sass {
namespace {

std::string_view verb_of(const Op& op) {
  return op.operation == Operation::store ? "wrote" : op.operation == Operation::load ? "read" : "accessed";
}

std::string explain_global(const DeviceMemory& memory, Address address) {
  constexpr u64 kNearby = 1 << 20;
  const auto below = memory.find_below(address);
  if (!below || address - below->start > below->bytes + kNearby) return "it is not allocated";
  return fmt::format("it is at offset {} of the {}-byte allocation at {:#x}", address - below->start, below->bytes,
                     below->start);
}

std::string explain_bounds(const Warp& warp, Space space, Address address) {
  const Grid& grid = warp.grid();
  if (space == Space::global) return explain_global(grid.memory, address);
  if (space == Space::shared) return fmt::format("the block's shared memory ends at {:#x}", grid.shared_bytes);
  if (space == Space::local) return fmt::format("its stack has {} bytes", grid.local_bytes);
  const u64 bank = address >> 16;
  return fmt::format("constant bank {} has {} bytes", bank, grid.banks[bank].size());
}

}  // namespace

void raise_access_fault(const Warp& warp, const Op& op, int lane, Space space, Address address, u64 bytes) {
  constexpr std::array kNames = {"", "global", "shared", "local", "constant"};
  const bool misaligned = address % std::min<u64>(std::bit_floor(bytes | 1), 16) != 0;
  warp.fault(
      op, lane,
      fmt::format(
          "{} {} bytes at {} address {:#x}, {}", verb_of(op), bytes, kNames[static_cast<int>(space)], address,
          misaligned ? "which is misaligned" : "which is out of bounds: " + explain_bounds(warp, space, address)));
}

const Allocation& look_up_allocation(const Warp& warp, const Op& op, int lane, Address address, u64 bytes) {
  auto& recent = warp.sm->recent_allocations;
  Allocation& slot = recent[op.index % recent.size()];
  const auto* known =
      std::find_if(recent.begin(), recent.end(), [&](const Allocation& one) { return one.holds(address, bytes); });
  if (known != recent.end()) return slot = *known;
  const auto found = warp.grid().memory.find(address);
  if (!found || !found->holds(address, bytes)) raise_access_fault(warp, op, lane, Space::global, address, bytes);
  return slot = *found;
}

std::byte* shared_pointer(const Warp& warp, const Op& op, int lane, u32 offset, u32 bytes, u32 alignment) {
  if (offset % alignment != 0 || !Allocation{0, warp.grid().shared_bytes}.holds(offset, bytes)) {
    raise_access_fault(warp, op, lane, Space::shared, offset, bytes);
  }
  return warp.shared + offset;
}

u8 read_generic_byte(const Warp& warp, const Op& op, int lane, Address address) {
  const Space space = space_of_window(static_cast<u32>(address >> 32));
  const auto offset = static_cast<u32>(address);
  if (space == Space::shared) return static_cast<u8>(*shared_pointer(warp, op, lane, offset, 1, 1));
  if (space == Space::local) {
    if (offset >= warp.grid().local_bytes) raise_access_fault(warp, op, lane, space, offset, 1);
    return static_cast<u8>(warp.local[interleaved_offset(offset, lane)]);
  }
  const Allocation& allocation = look_up_allocation(warp, op, lane, address, 1);
  u8 byte = 0;
  warp.sm->pending.read(warp, allocation.host + (address - allocation.start), &byte, 1);
  return byte;
}

AddressForm take_address(Decoder& d) {
  return d.address(d.take(Operand::Kind::memory), d.op.space == Space::global || d.op.space == Space::generic);
}

void ignore_memory_hints(Decoder& d) {
  if (d.op.space == Space::global || d.op.space == Space::generic) d.require({"E"});
  d.ignore({"U", "CONSTANT", "STRONG", "MMIO", "PRIVATE", "CTA", "SM", "GPU", "SYS", "EF", "EL", "EN", "EU", "LU", "NA",
            "LTC64B", "LTC128B", "LTC256B"});
}

}  // namespace warpsim::sass
