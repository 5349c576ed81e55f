// Adds a warp scheduler, and compares it with a built-in one on the trace that is given.
#include <warpsim/warpsim.h>

#include <iostream>

namespace {

int picks = 0;

class OldestFirst : public warpsim::SchedulerPolicy {
 public:
  int pick(const warpsim::ReadyWarps& ready, int /*last*/) override {
    ++picks;
    return ready.oldest();
  }
};

void simulate_with(const std::string& scheduler, const std::filesystem::path& trace) {
  const warpsim::Device device =
      warpsim::load_device("textbook", {.settings = {{"sm.scheduler", scheduler}}, .resident_threads = 1024});
  const auto workload = warpsim::load_workload(trace, device);
  const warpsim::KernelResult kernel = warpsim::simulate(device, *workload).kernels.front();
  std::cout << scheduler << ": " << kernel.cycles << " cycles, limited by "
            << warpsim::name_of(warpsim::diagnose(kernel, device).bottleneck) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw warpsim::InputError({}, "usage: consumer TRACE");
  warpsim::register_scheduler_policy("oldest_first",
                                     [](const warpsim::SmSpec&) { return std::make_unique<OldestFirst>(); });
  simulate_with("loose_round_robin", argv[1]);
  simulate_with("oldest_first", argv[1]);
  std::cout << "oldest_first made " << picks << " picks\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
