#include <unistd.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/picture_options.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "trace/recording.h"
#include "workload/load.h"

namespace warpsim::cli {
namespace {

/// Adds each launch to `result` as it ends, so that an error in a later one loses none.
void run_launches(Workload& workload, SimulationOptions options, Recorder* recorder, Result& result) {
  ProgressBar bar;
  options.on_progress = [&](const Progress& progress) { bar.update(progress); };
  Simulator simulator(result.device, options);
  while (result.status == Status::finished) {
    const std::unique_ptr<Kernel> kernel = workload.next();
    if (!kernel) break;
    result.kernels.push_back(simulator.run(recorder != nullptr ? recorder->begin_launch(*kernel) : *kernel));
    result.status = result.kernels.back().status;
    if (recorder != nullptr) recorder->end_launch(result.status == Status::finished);
  }
  if (recorder != nullptr && result.status == Status::finished) recorder->close();
}

int run_workload(const Arguments& arguments) {
  const std::filesystem::path path = read_workload_path(arguments);
  Result result{read_device(arguments)};
  const WorkloadOverrides overrides = read_workload_overrides(arguments);
  SimulationOptions options = read_simulation_options(arguments);
  const ReportOptions reports = read_report_options(arguments);
  if (!options.timeline && reports.prints_text()) options.timeline = kSmallRunWindow;
  std::optional<Recorder> recorder;
  if (const auto file = read_output_path(arguments, "record")) recorder.emplace(*file, result.device);
  std::string unreadable;  // why the rest of the workload could not be run
  try {
    const auto workload = load_workload(path, result.device, overrides, options.threads);
    run_launches(*workload, options, recorder ? &*recorder : nullptr, result);
  } catch (const Unsupported& refusal) {
    result.status = Status::unsupported;
    unreadable = refusal.what();
  } catch (const InputError& error) {
    if (result.kernels.empty()) throw;
    result.status = Status::cannot_launch;
    unreadable = error.what();
  }
  if (!unreadable.empty()) result.device.notes.push_back("The run stopped early: " + unreadable);
  write_reports(result, reports, std::cout);
  if (result.status == Status::finished) return kExitDone;
  const char* label = result.status == Status::cannot_launch ? "error" : name_of(result.status);
  const bool already_seen = reports.prints_text() && isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0;
  if (!unreadable.empty()) {
    print_error(label, unreadable);
  } else if (!already_seen) {
    print_error(label, result.kernels.back().message);
  }
  return exit_status(result.status);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Simulate a trace, a CUDA launch or a recording",
      .operands = {"WORKLOAD"},
      .description =
          "Simulate a workload and report its time, its bottleneck, occupancy, stalls and memory traffic. WORKLOAD "
          "is a YAML trace, a YAML launch of a CUDA kernel, a recording, or an Accel-Sim trace (kernelslist.g, its "
          "folder, or one kernel's file). Ctrl-C stops the run and reports what happened so far.",
      .options = device_options() + workload_options() + simulation_options() + report_options() +
                 Options{{"record", "FILE", "Also write a recording, which replays on any device"}},
      .examples = {{"run traces/load-chain.yaml --device textbook --resident-threads 1024",
                    "Do 1,024 threads hide 600 cycles of latency?"},
                   {"run traces/random-access.yaml --set dram.latency=300 --json -", "Faster DRAM, for a script"},
                   {"run vecadd/kernelslist.g --device a100", "A trace recorded on a real GPU"}},
      .run = run_workload,
  };
}

}  // namespace warpsim::cli
