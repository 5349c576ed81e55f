// Warp instructions per second and peak memory on a full H100, from loading the workload to having its result.
#include <benchmark/benchmark.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "core/simulator.h"
#include "device/load.h"
#include "trace/accel_sim.h"
#include "workload/load.h"

namespace warpsim {
namespace {

namespace fs = std::filesystem;

void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

double peak_memory_mib() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kib = 0; word == "VmHWM:" && status >> kib) return kib / 1024;
  }
  return 0;
}

void measure(benchmark::State& state, const fs::path& path, const Device& device, const WorkloadOverrides& overrides) {
  reset_peak_memory();
  double instructions = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Result result = simulate(device, *load_workload(path, device, overrides));
    if (result.status != Status::finished) return state.SkipWithError(result.kernels.back().message.c_str());
    instructions += static_cast<double>(result.kernels.front().warp_instructions);
  }
  state.counters["warp_instructions"] = {instructions, benchmark::Counter::kIsRate};
  state.counters["peak_MiB"] = peak_memory_mib();
}

WorkloadOverrides loop_length(const benchmark::State& state) { return {.params = {{"steps", state.range(0)}}}; }

void yaml(benchmark::State& state, const char* file) {
  measure(state, fs::path(WARPSIM_WORKLOADS_DIR) / file, load_device("h100"), loop_length(state));
}

/// The same work, read from Accel-Sim's text.
void text(benchmark::State& state, const char* file) {
  const Device device = load_device("h100");
  const fs::path folder = fs::temp_directory_path() / ("warpsim-benchmark-" + std::to_string(getpid()));
  export_accel_sim_trace(*load_workload(fs::path(WARPSIM_WORKLOADS_DIR) / file, device, loop_length(state)), device,
                         folder);
  measure(state, folder, device, {});
  fs::remove_all(folder);
}

/// A loop length, and one ten times longer, which should need no more memory.
template <int Steps>
void lengths(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("steps")->Arg(Steps)->Arg(10 * Steps)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(yaml, streaming, "streaming.yaml")->Apply(lengths<10>);
BENCHMARK_CAPTURE(yaml, arithmetic, "arithmetic.yaml")->Apply(lengths<15>);
BENCHMARK_CAPTURE(yaml, pointer_chase, "pointer-chase.yaml")->Apply(lengths<200>);
BENCHMARK_CAPTURE(text, streaming, "streaming.yaml")->Apply(lengths<4>);
BENCHMARK_CAPTURE(text, arithmetic, "arithmetic.yaml")->Apply(lengths<5>);
BENCHMARK_CAPTURE(text, pointer_chase, "pointer-chase.yaml")->Apply(lengths<200>);

}  // namespace
}  // namespace warpsim
