#pragma once

#include "device/device.h"
#include "runtime/cuda_enums.h"

namespace warpsim::runtime {

/// What the runtime tells a program about the device.
DeviceFacts facts_about(const Device& device);

}  // namespace warpsim::runtime
