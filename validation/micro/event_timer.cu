// Times each launch of a program with CUDA events, for cards whose counters are not permitted.
// It is linked in with --wrap, and prints "launch NANOSECONDS CYCLES GRID BLOCK NAME" on standard error.
// Unless WARPSIM_WARM_CACHES is set, it empties L2 first.
#include <cxxabi.h>

#include "bench.h"

#if CUDART_VERSION >= 13000
#define LAUNCH(prefix) prefix##__cudaLaunchKernel
#else
#define LAUNCH(prefix) prefix##cudaLaunchKernel
#endif

static std::string kernel_name(const void* kernel) {
  const char* symbol = "unknown";
#if CUDART_VERSION >= 12030
  check(cudaFuncGetName(&symbol, kernel));
#endif
  char* readable = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  const std::string name = readable ? readable : symbol;
  std::free(readable);
  return name;
}

extern "C" cudaError_t LAUNCH(__real_)(const void*, dim3, dim3, void**, size_t, cudaStream_t);

extern "C" cudaError_t LAUNCH(__wrap_)(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                                       cudaStream_t stream) {
  const auto launch = [&] { return LAUNCH(__real_)(kernel, grid, block, arguments, shared, stream); };
  static bool timing = false;  // The timer launches kernels too.
  if (timing) return launch();
  timing = true;
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel));  // Loads the code now, rather than between the events.
  const double rate = cycles_per_ns();
  if (!std::getenv("WARPSIM_WARM_CACHES")) flush_l2();
  const double ns = time_between_events([&] { check(launch()); });
  std::fprintf(stderr, "launch %.0f %.0f %u,%u,%u %u,%u,%u %s\n", ns, ns * rate, grid.x, grid.y, grid.z, block.x,
               block.y, block.z, kernel_name(kernel).c_str());
  timing = false;
  return cudaSuccess;
}
