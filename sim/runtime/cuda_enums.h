// The numbers that the CUDA runtime's interface gives its errors and device attributes. We build without its headers.
#pragma once

#include <array>
#include <cstdint>

namespace warpsim::runtime {

/// cudaError_t
enum class Error : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_direction = 21,
  invalid_function = 98,
  invalid_device = 101,
  unsupported_limit = 215,
  invalid_handle = 400,
  illegal_state = 401,
  illegal_address = 700,
  out_of_resources = 701,
  assertion = 710,
  already_registered = 712,
  not_registered = 713,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
};

/// cudaDeviceAttr. Those not listed, which are mostly about textures, read as 0.
enum class Attribute : int {
  threads_per_block = 1,
  block_x = 2,
  block_y = 3,
  block_z = 4,
  grid_x = 5,
  grid_y = 6,
  grid_z = 7,
  shared_per_block = 8,
  constant_bytes = 9,
  warp_size = 10,
  max_pitch = 11,
  registers_per_block = 12,
  clock_khz = 13,
  texture_alignment = 14,
  overlaps_copies = 15,
  sm_count = 16,
  maps_host_memory = 19,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  l2_bytes = 38,
  threads_per_sm = 39,
  copy_engines = 40,
  unified_addressing = 41,
  pitch_alignment = 51,
  major = 75,
  minor = 76,
  stream_priorities = 78,
  caches_globals = 79,
  caches_locals = 80,
  shared_per_sm = 81,
  registers_per_sm = 82,
  managed_memory = 83,
  concurrent_managed_access = 89,
  cooperative_launch = 95,
  shared_per_block_opt_in = 97,
  registers_host_memory = 99,
  blocks_per_sm = 106,
  reserved_shared_per_block = 111,
  memory_pools = 115,
};

struct DeviceFacts {
  static constexpr int kAttributes = 160;

  std::array<char, 256> name{};
  std::uint64_t memory_bytes = 0;
  std::array<int, kAttributes> attributes{};

  int& operator[](Attribute which) { return attributes[static_cast<int>(which)]; }
  int operator[](Attribute which) const { return attributes[static_cast<int>(which)]; }
};

}  // namespace warpsim::runtime
