// The kernels and variables that the program registered. A module goes to the server when it is first used.
#pragma once

#include <string>
#include <vector>

#include "runtime/cudart/connection.h"

namespace warpsim::runtime {

struct ProgramModule;

struct ProgramKernel {
  ProgramModule* module = nullptr;
  std::string name;
  KernelFacts facts;
  std::vector<Span> parameters;
  int dynamic_shared_limit = 0;
  int preferred_carveout = -1;
};

/// By the address of the host's stub or shadow variable. Both throw Failure if it is not one.
ProgramKernel& find_kernel(const void* stub);
Span find_variable(const void* symbol);

/// Makes each module load afresh, with its variables at their first values.
void unload_modules();

}  // namespace warpsim::runtime
