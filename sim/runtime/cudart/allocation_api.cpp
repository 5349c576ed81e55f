#include "runtime/cudart/copies.h"
#include "runtime/cudart/memory.h"
#include "runtime/cudart/streams.h"

namespace warpsim::runtime {
namespace {

constexpr std::size_t kPitchAlignment = 512;

/// The part of cudaPointerAttributes that both runtimes have.
struct PointerAttributes {
  enum Type : int { unregistered, host, device, managed } type;
  int device_number;
  void* device_pointer;
  void* host_pointer;
};

Error allocate_into(void** result, std::size_t bytes, MemoryKind kind, unsigned flags = 0) {
  return api([&] {
    out(result) = nullptr;
    *result = pointer_to(memory().allocate(bytes, kind, flags));
  });
}

Error release_pointer(void* pointer, std::initializer_list<MemoryKind> kinds) {
  return api([&] {
    context().flush_output();
    if (pointer != nullptr) memory().release(address_of(pointer), kinds);
  });
}

PointerAttributes attributes_of(void* pointer) {
  constexpr int kNoDevice = -2;
  const Region* region = memory().find(address_of(pointer));
  if (region == nullptr) return {PointerAttributes::unregistered, kNoDevice, nullptr, pointer};
  if (!region->on_host()) return {PointerAttributes::device, 0, pointer, nullptr};
  const bool managed = region->kind == MemoryKind::managed || region->kind == MemoryKind::managed_variable;
  return {managed ? PointerAttributes::managed : PointerAttributes::host, 0,
          pointer_to(memory().device_address(address_of(pointer))), pointer};
}

/// Every pool is the device's one heap, so a pool's handle only has to be non-null.
Error any_pool(void** pool) { return answer(pool, &memory()); }

}  // namespace

CUDA_API Error cudaMalloc(void** result, std::size_t bytes) { return allocate_into(result, bytes, MemoryKind::device); }

CUDA_API Error cudaMallocManaged(void** result, std::size_t bytes, unsigned /*flags*/) {
  return allocate_into(result, bytes, MemoryKind::managed);
}

CUDA_API Error cudaHostAlloc(void** result, std::size_t bytes, unsigned flags) {
  return allocate_into(result, bytes, MemoryKind::pinned, flags);
}

CUDA_API Error cudaMallocHost(void** result, std::size_t bytes) { return cudaHostAlloc(result, bytes, 0); }

CUDA_API Error cudaMallocPitch(void** result, std::size_t* pitch, std::size_t width, std::size_t height) {
  return api([&] {
    std::size_t bytes = 0;
    out(pitch) = round_up(width, kPitchAlignment);
    require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes), Error::out_of_memory);
    out(result) = pointer_to(memory().allocate(bytes, MemoryKind::device));
  });
}

CUDA_API Error cudaMalloc3D(PitchedPointer* result, Extent extent) {
  if (const Error error = answer(result, PitchedPointer{nullptr, 0, extent.x, extent.y}); error != Error::success) {
    return error;
  }
  return cudaMallocPitch(&result->pointer, &result->pitch, extent.x, extent.y * extent.z);
}

CUDA_API Error cudaFree(void* pointer) { return release_pointer(pointer, {MemoryKind::device, MemoryKind::managed}); }
CUDA_API Error cudaFreeHost(void* pointer) { return release_pointer(pointer, {MemoryKind::pinned}); }

CUDA_API Error cudaMallocAsync(void** result, std::size_t bytes, Stream* /*stream*/) {
  return cudaMalloc(result, bytes);
}

CUDA_API Error cudaMallocFromPoolAsync(void** result, std::size_t bytes, void* /*pool*/, Stream* /*stream*/) {
  return cudaMalloc(result, bytes);
}

/// A graph may run many times, so memory that is freed during its capture is kept.
CUDA_API Error cudaFreeAsync(void* pointer, Stream* stream) {
  bool captured = false;
  const Error error = api([&] { captured = resolve(stream).capture != nullptr; });
  return error != Error::success || captured ? error : cudaFree(pointer);
}

CUDA_API Error cudaDeviceGetDefaultMemPool(void** pool, int /*device*/) { return any_pool(pool); }
CUDA_API Error cudaDeviceGetMemPool(void** pool, int /*device*/) { return any_pool(pool); }
CUDA_API Error cudaMemPoolCreate(void** pool, const void* /*properties*/) { return any_pool(pool); }
CUDA_API Error cudaDeviceSetMemPool() { return accept(); }
CUDA_API Error cudaMemPoolDestroy() { return accept(); }
CUDA_API Error cudaMemPoolSetAttribute() { return accept(); }
CUDA_API Error cudaMemPoolTrimTo() { return accept(); }

CUDA_API Error cudaMemAdvise() { return accept(); }
CUDA_API Error cudaMemAdvise_v2() { return accept(); }
CUDA_API Error cudaMemPrefetchAsync() { return accept(); }
CUDA_API Error cudaMemPrefetchAsync_v2() { return accept(); }
CUDA_API Error cudaStreamAttachMemAsync() { return accept(); }

CUDA_API Error cudaHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
  return api([&] { memory().register_host({address_of(pointer), bytes}, flags); });
}

CUDA_API Error cudaHostUnregister(void* pointer) {
  return api([&] { memory().release(address_of(pointer), {MemoryKind::registered}, Error::not_registered); });
}

CUDA_API Error cudaHostGetDevicePointer(void** result, void* host, unsigned /*flags*/) {
  return api([&] { out(result) = pointer_to(memory().device_address(address_of(host))); });
}

CUDA_API Error cudaHostGetFlags(unsigned* flags, void* host) {
  return api([&] {
    const Region* region = memory().find(address_of(host));
    require(region != nullptr && region->on_host());
    out(flags) = region->flags;
  });
}

CUDA_API Error cudaPointerGetAttributes(PointerAttributes* attributes, void* pointer) {
  return api([&] { out(attributes) = attributes_of(pointer); });
}

CUDA_API Error cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return api([&] {
    if (free != nullptr) *free = memory().free_bytes();
    if (total != nullptr) *total = device_facts().memory_bytes;
  });
}

}  // namespace warpsim::runtime
