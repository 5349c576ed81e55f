#pragma once

#include "memory/sectors.h"

namespace warpsim {

template <class AddressOfLane>
LaneAddresses lane_addresses(AddressOfLane address_of) {
  LaneAddresses addresses{};
  for (int lane = 0; lane < kWarpSize; ++lane) addresses[lane] = address_of(lane);
  return addresses;
}

inline LaneAddresses strided_addresses(Address base, int stride) {
  return lane_addresses([&](int lane) { return base + lane * stride; });
}

}  // namespace warpsim
