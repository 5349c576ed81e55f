#include "runtime/cudart/copies.h"

#include "runtime/cudart/memory.h"
#include "runtime/cudart/modules.h"

namespace warpsim::runtime {
namespace {

Address row_address(const PitchedPointer& memory, const Extent& at) {
  return address_of(memory.pointer) + (at.z * memory.height + at.y) * memory.pitch + at.x;
}

Address row_address(const CopyParameters::Side& side, std::size_t y, std::size_t z) {
  return row_address(side.memory, {side.position.x, side.position.y + y, side.position.z + z});
}

bool is_empty(const Extent& extent) { return extent.x == 0 || extent.y == 0 || extent.z == 0; }

PitchedPointer pitched(const void* pointer, std::size_t pitch) { return {const_cast<void*>(pointer), pitch}; }

void check_side(const CopyParameters::Side& side, const Extent& extent, bool must_be_on_device) {
  if (side.array != nullptr) refuse("the program copies a CUDA array, and textures are not supported");
  require(extent.x <= side.memory.pitch || (extent.y == 1 && extent.z == 1), Error::invalid_pitch);
  require(!must_be_on_device || memory().is_known(row_address(side, 0, 0)));
}

void run_copy(const CopyParameters& copy) {
  const Extent& extent = copy.extent;
  const bool packed = copy.source.memory.pitch == extent.x && copy.target.memory.pitch == extent.x;
  const std::size_t rows = packed ? extent.y : 1;
  for (std::size_t z = 0; z < extent.z; ++z) {
    for (std::size_t y = 0; y < extent.y; y += rows) {
      memory().copy(row_address(copy.target, y, z), row_address(copy.source, y, z), extent.x * rows);
    }
  }
}

void fill_row(Span row, unsigned value, std::size_t value_bytes) {
  if (value_bytes == 1) return memory().fill(row, static_cast<std::uint8_t>(value));
  std::string pattern;
  while (pattern.size() < row.bytes) pattern.append(reinterpret_cast<const char*>(&value), value_bytes);
  memory().copy(row.start, address_of(pattern.data()), row.bytes);
}

/// The result of the call that waits, which is its asynchronous twin on the default stream.
Error waited(Error error) { return error != Error::success ? error : synchronize(); }

void* symbol_range(const void* symbol, std::size_t offset, std::size_t bytes) {
  const Span variable = find_variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return pointer_to(variable.start + offset);
}

}  // namespace

Work copy_work(const CopyParameters& copy) {
  const Direction direction = copy.direction;
  require(direction >= Direction::host_to_host && direction <= Direction::inferred, Error::invalid_direction);
  if (is_empty(copy.extent)) return [] {};
  const bool within_device = direction == Direction::device_to_device;
  check_side(copy.source, copy.extent, within_device || direction == Direction::device_to_host);
  check_side(copy.target, copy.extent, within_device || direction == Direction::host_to_device);
  return [copy] { run_copy(copy); };
}

Work copy_work(void* target, const void* source, std::size_t bytes, Direction direction) {
  return copy_work({{.memory = pitched(source, bytes)}, {.memory = pitched(target, bytes)}, {bytes, 1, 1}, direction});
}

Work fill_work(PitchedPointer target, unsigned value, std::size_t value_bytes, Extent extent) {
  if (is_empty(extent)) return [] {};
  require(extent.x <= target.pitch || (extent.y == 1 && extent.z == 1));
  return [=] {
    for (std::size_t z = 0; z < extent.z; ++z) {
      for (std::size_t y = 0; y < extent.y; ++y)
        fill_row({row_address(target, {0, y, z}), extent.x}, value, value_bytes);
    }
  };
}

CUDA_API Error cudaMemcpyAsync(void* target, const void* source, std::size_t bytes, Direction direction,
                               Stream* stream) {
  return api([&] { submit(stream, copy_work(target, source, bytes, direction)); });
}

CUDA_API Error cudaMemcpy(void* target, const void* source, std::size_t bytes, Direction direction) {
  return waited(cudaMemcpyAsync(target, source, bytes, direction, nullptr));
}

CUDA_API Error cudaMemcpy3DAsync(const CopyParameters* copy, Stream* stream) {
  return api([&] { submit(stream, copy_work(out(copy))); });
}

CUDA_API Error cudaMemcpy3D(const CopyParameters* copy) { return waited(cudaMemcpy3DAsync(copy, nullptr)); }

CUDA_API Error cudaMemcpy2DAsync(void* target, std::size_t target_pitch, const void* source, std::size_t source_pitch,
                                 std::size_t width, std::size_t height, Direction direction, Stream* stream) {
  const CopyParameters copy{{.memory = pitched(source, source_pitch)},
                            {.memory = pitched(target, target_pitch)},
                            {width, height, 1},
                            direction};
  return cudaMemcpy3DAsync(&copy, stream);
}

CUDA_API Error cudaMemcpy2D(void* target, std::size_t target_pitch, const void* source, std::size_t source_pitch,
                            std::size_t width, std::size_t height, Direction direction) {
  return waited(cudaMemcpy2DAsync(target, target_pitch, source, source_pitch, width, height, direction, nullptr));
}

CUDA_API Error cudaMemcpyPeerAsync(void* target, int target_device, const void* source, int source_device,
                                   std::size_t bytes, Stream* stream) {
  return api([&] {
    require(target_device == 0 && source_device == 0, Error::invalid_device);
    submit(stream, copy_work(target, source, bytes, Direction::device_to_device));
  });
}

CUDA_API Error cudaMemcpyPeer(void* target, int target_device, const void* source, int source_device,
                              std::size_t bytes) {
  return cudaMemcpyPeerAsync(target, target_device, source, source_device, bytes, nullptr);
}

CUDA_API Error cudaMemcpyToSymbolAsync(const void* symbol, const void* source, std::size_t bytes, std::size_t offset,
                                       Direction direction, Stream* stream) {
  return api([&] { submit(stream, copy_work(symbol_range(symbol, offset, bytes), source, bytes, direction)); });
}

CUDA_API Error cudaMemcpyToSymbol(const void* symbol, const void* source, std::size_t bytes, std::size_t offset,
                                  Direction direction) {
  return waited(cudaMemcpyToSymbolAsync(symbol, source, bytes, offset, direction, nullptr));
}

CUDA_API Error cudaMemcpyFromSymbolAsync(void* target, const void* symbol, std::size_t bytes, std::size_t offset,
                                         Direction direction, Stream* stream) {
  return api([&] { submit(stream, copy_work(target, symbol_range(symbol, offset, bytes), bytes, direction)); });
}

CUDA_API Error cudaMemcpyFromSymbol(void* target, const void* symbol, std::size_t bytes, std::size_t offset,
                                    Direction direction) {
  return waited(cudaMemcpyFromSymbolAsync(target, symbol, bytes, offset, direction, nullptr));
}

CUDA_API Error cudaMemset3DAsync(PitchedPointer target, int value, Extent extent, Stream* stream) {
  return api([&] { submit(stream, fill_work(target, value, 1, extent)); });
}

CUDA_API Error cudaMemset3D(PitchedPointer target, int value, Extent extent) {
  return cudaMemset3DAsync(target, value, extent, nullptr);
}

CUDA_API Error cudaMemset2DAsync(void* target, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                 Stream* stream) {
  return cudaMemset3DAsync(pitched(target, pitch), value, {width, height, 1}, stream);
}

CUDA_API Error cudaMemset2D(void* target, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return cudaMemset2DAsync(target, pitch, value, width, height, nullptr);
}

CUDA_API Error cudaMemsetAsync(void* target, int value, std::size_t bytes, Stream* stream) {
  return cudaMemset2DAsync(target, bytes, value, bytes, 1, stream);
}

CUDA_API Error cudaMemset(void* target, int value, std::size_t bytes) {
  return cudaMemsetAsync(target, value, bytes, nullptr);
}

}  // namespace warpsim::runtime
