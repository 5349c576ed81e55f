#pragma once

#include <map>

#include "runtime/protocol.h"
#include "support/process.h"

namespace warpsim::runtime {

/// The memory behind one process's pinned and managed allocations. It lies at the same addresses there and here.
class SharedMemory {
 public:
  /// Throws InputError if the system's limits leave no room.
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] Span window() const { return window_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }

  /// Zeroed, and followed by a gap. 0 if there is no room.
  Address allocate(std::uint64_t bytes);
  /// Does nothing for an address that is not one of ours.
  void release(Address start);

 private:
  FileDescriptor file_;
  Span window_;
  std::map<Address, Address> ends_;  ///< Of each allocation with its gap, by its start.
};

}  // namespace warpsim::runtime
