#pragma once

#include <string>

#include "report/chart.h"
#include "report/text_layout.h"

namespace warpsim {

/// The chart's lines and guides in characters, with labelled axes. Empty if it has fewer than two points.
std::string terminal_plot(const Chart& chart, const TextStyle& style, int rows = 12);

}  // namespace warpsim
