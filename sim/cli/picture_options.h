// The options for pages and warp timelines.
#pragma once

#include <optional>

#include "cli/command.h"
#include "core/simulator.h"
#include "report/timeline.h"

namespace warpsim::cli {

/// Enough for the timeline that a small run prints unasked, and cheap for a run that turns out to be large.
constexpr TimelineWindow kSmallRunWindow = {.max_spans_per_sm = 4000};

/// --html, --timeline, --show-timeline, --timeline-window, --timeline-sms
Options picture_options();
/// Nothing if no option asks for a timeline.
std::optional<TimelineWindow> read_timeline_window(const Arguments& arguments);
TerminalTimeline read_terminal_timeline(const Arguments& arguments);

}  // namespace warpsim::cli
