#include "report/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "report/json_text.h"
#include "report/stall_legend.h"
#include "report/warp_rows.h"
#include "support/files.h"

namespace warpsim {
namespace {

constexpr std::size_t kTerminalTimelineRows = 48;
constexpr int kSmallRunThreads = 8 * kWarpSize;

/// A character stands for `step` cycles, and shows an issue if there was one, or else the longest stall.
std::string timeline_row(const std::vector<const TimelineSpan*>& spans, Cycle start, Cycle step, int cells,
                         const TextStyle& style) {
  std::vector<StallCycles> cycles(cells);
  for (const TimelineSpan* span : spans) {
    for (Cycle cell = (span->start - start) / step; cell < cells && start + cell * step < span->end; ++cell) {
      const Cycle from = start + cell * step;
      cycles[cell][static_cast<int>(span->reason)] += std::min(span->end, from + step) - std::max(span->start, from);
    }
  }
  std::string row;
  for (const StallCycles& cell : cycles) {
    const bool issued = cell[static_cast<int>(Stall::selected)] > 0;
    const auto reason =
        issued ? static_cast<int>(Stall::selected) : std::max_element(cell.begin(), cell.end()) - cell.begin();
    const StallLook& look = kStallLooks[reason];
    row += cell[reason] == 0 ? " " : style.paint(look.terminal_colour, {&look.symbol, 1});
  }
  return row.erase(row.find_last_not_of(' ') + 1);
}

class PerfettoWriter {
 public:
  explicit PerfettoWriter(std::ostream& out) : out_(out) {
    out_ << R"({"otherData":{"format":1,"time_unit":"one microsecond is one cycle"},"traceEvents":[)" << '\n'
         << R"({"ph":"M","name":"process_name","pid":0,"args":{"name":"Kernels"}})";
  }

  void add(const KernelResult& kernel) {
    event(R"({{"ph":"X","name":{},"pid":0,"tid":0,"ts":{},"dur":{}}})", json_string(kernel.name), now_, kernel.cycles);
    const Cycle origin = now_ + kernel.launch_cycles;
    std::map<std::uint32_t, std::string> texts = instruction_texts(kernel);
    for (auto& entry : texts) entry.second = json_string(entry.second);
    for (const TimelineSpan& span : kernel.timeline) {
      const std::string& text = texts.try_emplace(span.instruction, "\"\"").first->second;
      const char* reason = kStallNames[static_cast<int>(span.reason)];
      name_track(span);
      event(R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},)"
            R"("args":{{"instruction":{},"block":{},"warp":{}}}}})",
            span.reason == Stall::selected ? text : fmt::format("\"{}\"", reason), reason, process(span), thread(span),
            origin + span.start, span.end - span.start, text, span.block, span.warp);
    }
    for (const Sample& sample : kernel.samples) {
      event(R"({{"ph":"C","name":"resident","pid":0,"ts":{},"args":{{"warps":{}}}}})", origin + sample.cycle,
            sample.resident_warps);
    }
    now_ += kernel.cycles;
  }

  void finish() { out_ << "\n]}\n"; }

 private:
  // Perfetto takes thread ids to be unique across processes, and 0 to be the idle thread.
  static std::int64_t process(const TimelineSpan& span) { return span.sm_id + 1; }
  static std::int64_t thread(const TimelineSpan& span) { return process(span) * 100'000 + span.warp_slot; }

  template <class... Values>
  void event(fmt::format_string<Values...> format, Values&&... values) {
    out_ << ",\n" << fmt::format(format, std::forward<Values>(values)...);
  }

  void name_track(const TimelineSpan& span) {
    if (named_.insert(process(span)).second) {
      event(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"SM {}"}}}})", process(span), span.sm_id);
    }
    if (named_.insert(thread(span)).second) {
      event(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"warp {:02}"}}}})", process(span),
            thread(span), span.warp_slot);
    }
  }

  std::ostream& out_;
  std::set<std::int64_t> named_;
  Cycle now_ = 0;
};

/// The most cycles per character, up to `step`, at which issues take no more than a quarter of the row.
Cycle step_that_shows_waits(const std::vector<const TimelineSpan*>& spans, Cycle start, Cycle step, int cells) {
  for (; step > 1; step = step * 7 / 8) {
    std::set<Cycle> issuing;
    for (const TimelineSpan* span : spans) {
      const Cycle cell = (span->start - start) / step;
      if (span->reason == Stall::selected && cell < cells) issuing.insert(cell);
    }
    if (4 * std::ssize(issuing) <= cells) break;
  }
  return step;
}

std::string kernel_timeline(const KernelResult& kernel, TerminalTimeline extent, const TextStyle& style) {
  if (kernel.timeline.empty()) return {};
  WarpRows warps = warp_rows(kernel, kTerminalTimelineRows);
  const int cells = std::max(20, style.columns - 13);
  Cycle step = divide_up<Cycle>(warps.end - warps.start, cells);
  if (extent != TerminalTimeline::whole)
    step = step_that_shows_waits(warps.rows.begin()->second, warps.start, step, cells);
  warps.truncated = warps.truncated && warps.end <= warps.start + step * cells;
  warps.end = std::min(warps.end, warps.start + step * cells);
  std::string text = fmt::format("\n{} of {}: {}, {} per character\n", style.bold("Timeline"),
                                 printable(kernel.name, 30), describe(warps), counted(step, "cycle"));
  for (const auto& [slot, spans] : warps.rows) {
    text += fmt::format("  warp {:<4} {}\n", slot, timeline_row(spans, warps.start, step, cells, style));
  }
  for (int reason = 0; reason < kStallCount; ++reason) {
    const StallLook& look = kStallLooks[reason];
    if (!warps.occurs[reason]) continue;
    text += fmt::format("  {} {}\n", style.paint(look.terminal_colour, {&look.symbol, 1}), look.meaning);
  }
  return text;
}

}  // namespace

std::string terminal_timelines(const Result& result, TerminalTimeline extent, const TextStyle& style) {
  const bool small = result.kernels.size() == 1 && result.status == Status::finished &&
                     result.kernels[0].threads_started <= kSmallRunThreads;
  if (extent == TerminalTimeline::if_small && !small) return {};
  std::string text;
  for (const KernelResult& kernel : result.kernels) text += kernel_timeline(kernel, extent, style);
  return text;
}

void write_perfetto_trace(const Result& result, const std::filesystem::path& path) {
  AtomicFile file(path);
  PerfettoWriter writer(file.stream());
  for (const KernelResult& kernel : result.kernels) writer.add(kernel);
  writer.finish();
  file.commit();
}

}  // namespace warpsim
