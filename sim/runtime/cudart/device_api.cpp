// The one device: its properties, limits and settings.
#include <cstdio>

#include "runtime/cudart/connection.h"
#include "runtime/cudart/host_program.h"
#include "runtime/cudart/memory.h"
#include "runtime/cudart/modules.h"

namespace warpsim::runtime {
namespace {

/// Where cudaDeviceProp holds an attribute. CUDA 13 dropped some members, which moved the rest. Those that are size_t
/// start out zero, so on a little-endian host the int is all there is to write.
struct PropertySlot {
  static constexpr int kAbsent = 0;

  Attribute attribute;
  int in_cuda_12;
  int in_cuda_13;
};

constexpr PropertySlot kPropertySlots[] = {
    {Attribute::shared_per_block, 296, 296},
    {Attribute::registers_per_block, 304, 304},
    {Attribute::warp_size, 308, 308},
    {Attribute::max_pitch, 312, 312},
    {Attribute::threads_per_block, 320, 320},
    {Attribute::block_x, 324, 324},
    {Attribute::block_y, 328, 328},
    {Attribute::block_z, 332, 332},
    {Attribute::grid_x, 336, 336},
    {Attribute::grid_y, 340, 340},
    {Attribute::grid_z, 344, 344},
    {Attribute::clock_khz, 348, PropertySlot::kAbsent},
    {Attribute::constant_bytes, 352, 352},
    {Attribute::major, 360, 360},
    {Attribute::minor, 364, 364},
    {Attribute::texture_alignment, 368, 368},
    {Attribute::pitch_alignment, 376, 376},
    {Attribute::overlaps_copies, 384, PropertySlot::kAbsent},
    {Attribute::sm_count, 388, 384},
    {Attribute::maps_host_memory, 400, 392},
    {Attribute::copy_engines, 600, 584},
    {Attribute::unified_addressing, 604, 588},
    {Attribute::memory_clock_khz, 608, PropertySlot::kAbsent},
    {Attribute::memory_bus_bits, 612, 592},
    {Attribute::l2_bytes, 616, 596},
    {Attribute::threads_per_sm, 624, 604},
    {Attribute::stream_priorities, 628, 608},
    {Attribute::caches_globals, 632, 612},
    {Attribute::caches_locals, 636, 616},
    {Attribute::shared_per_sm, 640, 624},
    {Attribute::registers_per_sm, 648, 632},
    {Attribute::managed_memory, 652, 636},
    {Attribute::concurrent_managed_access, 676, 656},
    {Attribute::cooperative_launch, 688, 668},
    {Attribute::shared_per_block_opt_in, 696, 672},
    {Attribute::blocks_per_sm, 712, 688},
    {Attribute::reserved_shared_per_block, 720, 696},
    {Attribute::registers_host_memory, 728, 704},
    {Attribute::memory_pools, 744, 720},
};
constexpr std::size_t kMemoryBytesOffset = 288;
constexpr std::size_t kPropertyBytesIn12 = 1032;
constexpr std::size_t kPropertyBytesIn13 = 1008;

constexpr int kStackLimit = 0;
constexpr std::size_t kLargestStack = 512 << 10;

/// What a program can set and read back. Only the stack size, kept in the Context, changes how kernels run.
struct Settings {
  /// By cudaLimit: stack, printf buffer, heap, synchronisation depth, pending launches, L2 fetch, persisting L2.
  std::array<std::size_t, 7> limits = {0, 1 << 20, 8 << 20, 2, 2048, 64, 0};
  unsigned flags = 0;
  int cache_preference = 0;
};

std::size_t& limit_at(int limit) {
  auto& limits = immortal<Settings>().limits;
  require(limit >= 0 && limit < static_cast<int>(limits.size()), Error::unsupported_limit);
  return limit == kStackLimit ? context().stack_bytes : limits[limit];
}

void require_device(int device) { require(device == 0, Error::invalid_device); }

Error write_properties(char* properties, int device, std::size_t bytes, int PropertySlot::*offset) {
  return api([&] {
    require_device(device);
    const DeviceFacts& facts = device_facts();
    std::memset(&out(properties), 0, bytes);
    std::memcpy(properties, facts.name.data(), facts.name.size());
    std::memcpy(properties + kMemoryBytesOffset, &facts.memory_bytes, sizeof(facts.memory_bytes));
    for (const PropertySlot& slot : kPropertySlots) {
      const int value = facts[slot.attribute];
      if (slot.*offset != PropertySlot::kAbsent) std::memcpy(properties + slot.*offset, &value, sizeof(value));
    }
  });
}

}  // namespace

CUDA_API Error cudaGetDeviceProperties(char* properties, int device) {
  return write_properties(properties, device, kPropertyBytesIn13, &PropertySlot::in_cuda_13);
}

/// The name that CUDA 12's headers give it.
CUDA_API Error cudaGetDeviceProperties_v2(char* properties, int device) {
  return write_properties(properties, device, kPropertyBytesIn12, &PropertySlot::in_cuda_12);
}

CUDA_API Error cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return api([&] {
    require_device(device);
    require(attribute > 0 && attribute < DeviceFacts::kAttributes);
    out(value) = device_facts().attributes[attribute];
  });
}

CUDA_API Error cudaGetDeviceCount(int* count) { return answer(count, 1); }
CUDA_API Error cudaGetDevice(int* device) { return answer(device, 0); }
CUDA_API Error cudaChooseDevice(int* device) { return answer(device, 0); }
CUDA_API Error cudaDeviceCanAccessPeer(int* can) { return answer(can, 0); }
CUDA_API Error cudaRuntimeGetVersion(int* version) { return answer(version, linked_runtime_major() * 1000); }
CUDA_API Error cudaDriverGetVersion(int* version) { return answer(version, 13000); }

CUDA_API Error cudaSetDevice(int device) {
  return api([&] { require_device(device); });
}

CUDA_API Error cudaInitDevice(int device) { return cudaSetDevice(device); }

CUDA_API Error cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return api([&] {
    require_device(device);
    std::snprintf(&out(text), std::max(length, 0), "0000:00:00.0");
  });
}

CUDA_API Error cudaDeviceSynchronize() { return synchronize(); }
CUDA_API Error cudaThreadSynchronize() { return synchronize(); }

CUDA_API Error cudaDeviceReset() {
  return api([] {
    context().flush_output();
    memory().release_all();
    unload_modules();
  });
}

CUDA_API Error cudaThreadExit() { return cudaDeviceReset(); }

CUDA_API Error cudaDeviceGetLimit(std::size_t* value, int limit) {
  return api([&] { out(value) = limit_at(limit); });
}

CUDA_API Error cudaDeviceSetLimit(int limit, std::size_t value) {
  return api([&] {
    require(limit != kStackLimit || value <= kLargestStack);
    limit_at(limit) = value;
  });
}

CUDA_API Error cudaSetDeviceFlags(unsigned flags) { return answer(&immortal<Settings>().flags, flags); }
CUDA_API Error cudaGetDeviceFlags(unsigned* flags) { return answer(flags, immortal<Settings>().flags); }
CUDA_API Error cudaDeviceSetCacheConfig(int choice) { return answer(&immortal<Settings>().cache_preference, choice); }
CUDA_API Error cudaDeviceGetCacheConfig(int* choice) { return answer(choice, immortal<Settings>().cache_preference); }
CUDA_API Error cudaDeviceSetSharedMemConfig() { return accept(); }
CUDA_API Error cudaCtxResetPersistingL2Cache() { return accept(); }
CUDA_API Error cudaProfilerStart() { return accept(); }
CUDA_API Error cudaProfilerStop() { return accept(); }

}  // namespace warpsim::runtime
