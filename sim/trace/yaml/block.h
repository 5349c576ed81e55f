#pragma once

#include <memory>

#include "trace/yaml/flags.h"
#include "trace/yaml/program.h"

namespace warpsim::language {

/// The block's warps, each stepping through `program` on demand.
std::unique_ptr<BlockStream> start_trace_block(const Program& program, Flags& flags, const Placement& placement);

}  // namespace warpsim::language
