// Seeded devices and traces, for properties that must hold on any input.
#pragma once

#include <random>
#include <string>

#include "device/load.h"

namespace warpsim {

/// Settings for a small chip with odd counts, and for any other keys at random. They may be inconsistent.
DeviceOverrides random_overrides(const Device& base, std::mt19937& random);

/// One or two short kernels that cannot fault or deadlock, and use only pipes that the device has.
std::string random_trace(const Device& device, std::mt19937& random);

}  // namespace warpsim
