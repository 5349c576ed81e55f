#include "report/reports.h"

#include <ostream>

#include "report/kernel_page.h"
#include "support/files.h"

namespace warpsim {

void write_output(const std::filesystem::path& path, std::string_view content, std::ostream& out) {
  if (path == "-") {
    out << content << std::flush;
  } else {
    write_file_atomically(path, content);
  }
}

void write_reports(const Result& result, const ReportOptions& options, std::ostream& out) {
  // Files first: a reader that closes the pipe early must not cost the user their reports.
  if (options.json) write_output(*options.json, json_report(result), out);
  if (options.html) write_file_atomically(*options.html, run_page(result));
  if (options.timeline) write_perfetto_trace(result, *options.timeline);
  if (!options.prints_text()) return;
  out << text_report(result, options.style, options.instructions)
      << terminal_timelines(result, options.terminal_timeline, options.style) << std::flush;
}

}  // namespace warpsim
