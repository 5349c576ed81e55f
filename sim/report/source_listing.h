#pragma once

#include <vector>

#include "core/result.h"
#include "report/html_page.h"

namespace warpsim {

/// The kernel's trace or source files with stalls beside each line, and then its instructions likewise.
std::vector<PageTable> source_listings(const KernelResult& kernel);

}  // namespace warpsim
