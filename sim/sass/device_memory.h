// The simulated GPU's global memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "support/basics.h"

namespace warpsim::sass {

struct Allocation {
  Address start = 0;
  std::uint64_t bytes = 0;
  std::byte* host = nullptr;  ///< Where its first byte lies in this process.

  [[nodiscard]] bool holds(Address address, std::uint64_t size) const {
    return size <= bytes && address - start <= bytes - size;
  }
};

/// Hands out device addresses that depend only on the sequence of calls. Not to be changed while a kernel runs.
class DeviceMemory {
 public:
  /// `shared_with_host` tries to place the memory so that a device address is also a valid host pointer, as managed
  /// and pinned memory need. One DeviceMemory in a process can have that at a time.
  explicit DeviceMemory(bool shared_with_host = false);
  ~DeviceMemory();
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  /// True if every allocation's `host` equals its `start`.
  [[nodiscard]] bool shared_with_host() const;

  /// Zeroed, aligned to 512 bytes (2 MiB from 1 MiB up) and followed by a gap. Pages cost nothing until they are
  /// touched. Returns 0 if there is no room.
  Address allocate(std::uint64_t bytes);
  /// Lets kernels use the host's own memory at its own address (cudaHostRegister). False if it overlaps an allocation.
  bool adopt(void* host, std::uint64_t bytes);
  /// Undoes `allocate` or `adopt`. False if no allocation starts there.
  bool release(Address start);

  /// The allocation that holds the address.
  [[nodiscard]] std::optional<Allocation> find(Address address) const;
  /// The last allocation that starts at or below the address, to explain an overrun.
  [[nodiscard]] std::optional<Allocation> find_below(Address address) const;
  /// Null unless the whole range lies in one allocation.
  [[nodiscard]] std::byte* host_pointer(Address address, std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t allocated_bytes() const { return allocated_bytes_; }

 private:
  [[nodiscard]] bool in_arena(Address address) const;
  [[nodiscard]] Address find_room(std::uint64_t bytes, std::uint64_t alignment) const;

  std::byte* arena_ = nullptr;
  std::uint64_t arena_bytes_ = 0;
  std::uint64_t allocated_bytes_ = 0;
  std::map<Address, Allocation> allocations_;
};

}  // namespace warpsim::sass
