#pragma once

#include <iosfwd>
#include <string>

#include "core/result.h"
#include "report/text_layout.h"

namespace warpsim {

/// One line of characters per warp, with a key. Empty if the kernel has no spans.
std::string terminal_timeline(const KernelResult& kernel, const TextStyle& style);

/// In the Trace Event format that Perfetto opens: a process per SM and a thread per warp slot, with the kernels end to
/// end. One microsecond there stands for one cycle.
void write_perfetto_trace(const Result& result, std::ostream& out);

}  // namespace warpsim
