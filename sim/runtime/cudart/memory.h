// The program's view of device memory. Each function throws Failure as the runtime call would fail.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/cudart/connection.h"

namespace warpsim::runtime {

enum class MemoryKind : std::uint8_t {
  device,            ///< In the server alone, so the host cannot touch it.
  variable,          ///< The same, but part of a module.
  pinned,            ///< Mapped by both processes at one address.
  managed,           ///< The same.
  managed_variable,  ///< The host has its own copy at the same address, exchanged around each launch.
  registered,        ///< The host's own memory. Once the program asks for a device pointer, exchanged likewise.
};

struct Region {
  Span span;
  MemoryKind kind = MemoryKind::device;
  unsigned flags = 0;
  Address device_address = 0;  ///< 0 until registered memory has one.

  [[nodiscard]] bool on_host() const { return kind != MemoryKind::device && kind != MemoryKind::variable; }
};

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

class ProgramMemory {
 public:
  Address allocate(std::uint64_t bytes, MemoryKind kind, unsigned flags = 0);
  void add_variable(Span span);
  void add_managed_variable(Span span);
  void register_host(Span span, unsigned flags);
  /// Fails with `otherwise` unless a region of one of those kinds starts there.
  void release(Address start, std::initializer_list<MemoryKind> kinds, Error otherwise = Error::invalid_value);
  /// All but variables.
  void release_all();

  [[nodiscard]] const Region* find(Address address) const;
  /// Not the host's ordinary memory, nor memory that has been freed.
  [[nodiscard]] bool is_known(Address address) const;
  /// The address by which kernels reach host memory.
  Address device_address(Address host);
  [[nodiscard]] std::uint64_t free_bytes() const;

  void copy(Address target, Address source, std::uint64_t bytes);
  void fill(Span target, std::uint8_t value);

  void before_launch() const;
  void after_launch() const;

 private:
  /// Where the current bytes of a range are.
  struct Place {
    Address address;
    bool on_host;
  };
  [[nodiscard]] Place locate(Address address, std::uint64_t bytes) const;
  void map_shared_memory();

  std::map<Address, Region> regions_;
  std::vector<Region> exchanged_;
  std::set<Address> variable_pages_;
  std::uint64_t device_bytes_ = 0;
  bool shares_memory_ = false;
};

inline ProgramMemory& memory() { return immortal<ProgramMemory>(); }

}  // namespace warpsim::runtime
