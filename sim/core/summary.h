#pragma once

#include "core/chip.h"

namespace warpsim {

/// Adds up what the parts of the chip counted during a run.
void summarise(const Device& device, const Kernel& kernel, const Chip& chip, const MemoryPartitions& partitions,
               KernelResult& result);

}  // namespace warpsim
