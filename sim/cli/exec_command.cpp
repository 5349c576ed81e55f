#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "runtime/server/exec.h"

namespace warpsim::cli {
namespace {

constexpr int kExitKilledBase = 128;  // plus the signal, as shells have it

Options launch_options() {
  return {{"kernel", "REGEX", "Time only the kernels whose names match; the others just execute, which is faster"},
          {"launch-skip", "N", "Leave the first N matching launches untimed"},
          {"launch-count", "N", "Time at most N launches; 0 only executes the program"},
          {"record", "FILE", "Record the timed launches, for `run` and `sweep` to replay on any device"}};
}

runtime::ExecOptions read_exec_options(const Arguments& arguments) {
  runtime::ExecOptions options{.command = arguments.operands, .simulation = read_simulation_options(arguments)};
  runtime::LaunchSelection& selection = options.selection;
  selection.kernel = arguments.text("kernel");
  selection.skip = arguments.integer("launch-skip", 0).value_or(selection.skip);
  selection.count = arguments.integer("launch-count", 0).value_or(selection.count);
  options.recording = read_output_path(arguments, "record");
  return options;
}

void refuse_standard_output(const Arguments& arguments) {
  for (const std::string option : {"json", "html", "timeline", "record"}) {
    if (arguments.text(option) == "-") {
      throw InputError({"--" + option}, "exec leaves standard output to the program", "name a file");
    }
  }
}

void say(const std::string& message) { std::cerr << "warpsim: " << printable(message) << '\n'; }

int exec_exit_status(const runtime::ExecOutcome& outcome) {
  const Status status = outcome.result.status;
  const bool crashed = outcome.program.signal != 0 && status == Status::interrupted && !interrupt_flag();
  if (!crashed) return status == Status::finished ? outcome.program.code : exit_status(status);
  const auto kept = static_cast<std::int64_t>(outcome.result.kernels.size());
  say(fmt::format("the program {}; what was timed before that is kept ({})", outcome.program.describe(),
                  counted(kept, "kernel")));
  return kExitKilledBase + outcome.program.signal;
}

int run_exec(const Arguments& arguments) {
  refuse_standard_output(arguments);
  const Device device = read_device(arguments);
  ReportOptions reports = read_report_options(arguments);
  reports.style = terminal_style(STDERR_FILENO);
  runtime::ExecOptions options = read_exec_options(arguments);
  ProgressBar progress;
  options.simulation.on_progress = [&](const Progress& now) { progress.update(now); };
  options.on_launch_end = [&] { progress.clear(); };
  options.on_warning = say;

  const runtime::ExecOutcome outcome = runtime::run_program(device, options);
  const bool wanted_text = !reports.quiet;
  reports.quiet = reports.quiet || outcome.result.kernels.empty();
  write_reports(outcome.result, reports, std::cerr);
  const std::vector<KernelResult>& kernels = outcome.result.kernels;
  if (!wanted_text && !kernels.empty() && kernels.back().status != Status::finished) {
    print_error(kStatusNames[static_cast<int>(kernels.back().status)], kernels.back().message);
  }
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  if (wanted_text && outcome.untimed_launches > 0) {
    say(fmt::format("{} ran without timing", counted(outcome.untimed_launches, "kernel")));
  } else if (wanted_text && kernels.empty()) {
    say("the program launched no kernel");
  }
  return exec_exit_status(outcome);
}

}  // namespace

Command exec_command() {
  return {
      .name = "exec",
      .summary = "Run a CUDA program, with its kernels executed and timed on the CPU",
      .operands = {"PROGRAM", "[ARGUMENTS...]"},
      .description =
          "The program runs on a stand-in for the CUDA runtime and keeps standard output; the report goes to "
          "standard error. Build it with nvcc's defaults and do not strip it, or link it with `-cudart shared`. A "
          ".cu file is compiled first, with any further flags from NVCC_APPEND_FLAGS.",
      .options = device_options() + launch_options() + simulation_options() + report_options(),
      .examples = {{"exec -- ./matmul 1024", "Time every launch on an H100"},
                   {"exec --device a100 --json report.json -- matmul.cu 1024", "Compile first, for another card"},
                   {"exec --kernel 'scan|reduce' --launch-count 2 -- ./app", "Time two launches, and execute the rest"},
                   {"exec --record app.rec -- ./app", "Keep a recording to sweep"}},
      .run = run_exec,
      .forwards_operands = true};
}

}  // namespace warpsim::cli
