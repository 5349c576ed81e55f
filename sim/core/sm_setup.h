#pragma once

#include "core/pipes.h"
#include "core/simulator.h"
#include "memory/load_store_unit.h"

namespace warpsim {

/// What all SMs share during one kernel.
struct SmSetup {
  const Device& device;
  const Launch& launch;
  const SimulationOptions& options;
  LoadStoreUnit::Setup memory;
  int blocks_per_sm = 0;
  bool use_control_bits = false;
  bool outgrows_host_cache = false;  ///< So many SMs take turns that each finds its state cold.
  std::array<PipeTiming, kPipeCount> pipes;
};

}  // namespace warpsim
