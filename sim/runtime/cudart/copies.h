// Copies and fills of up to three dimensions, as work for a stream or a graph.
#pragma once

#include <cstddef>

#include "runtime/cudart/streams.h"

namespace warpsim::runtime {

/// cudaExtent and cudaPos; x is in bytes.
struct Extent {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t z = 0;
};

/// cudaPitchedPtr
struct PitchedPointer {
  void* pointer = nullptr;
  std::size_t pitch = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

/// cudaMemcpyKind
enum class Direction : int { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

/// cudaMemcpy3DParms
struct CopyParameters {
  struct Side {
    void* array = nullptr;
    Extent position;
    PitchedPointer memory;
  };

  Side source;
  Side target;
  Extent extent;
  Direction direction = Direction::inferred;
};

/// These check their arguments now, and move the bytes when the work runs.
Work copy_work(const CopyParameters& copy);
Work copy_work(void* target, const void* source, std::size_t bytes, Direction direction);
/// `value` has `value_bytes` bytes, which divide `extent.x`.
Work fill_work(PitchedPointer target, unsigned value, std::size_t value_bytes, Extent extent);

}  // namespace warpsim::runtime
