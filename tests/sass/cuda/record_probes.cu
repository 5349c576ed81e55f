// Runs every probe on a GPU and prints a line for each: its name, and a digest of its results or, if it is
// approximate, a sample of them. With a file name, also writes all the results there, to explain a mismatch.
// record.sh builds and runs this.
#include <cstdio>
#include <string_view>

#include "probe_operands.h"

struct Probe {
  std::string_view name;
  void (*kernel)(const probes::Operands*, unsigned long long*, ulonglong2*);
};

std::vector<Probe> all_probes;

#define REGISTER_PROBE(name) const Probe name##_registered = all_probes.emplace_back(Probe{#name, name});
#include "probes.cu"

int main(int argc, char** argv) {
  using namespace probes;
  std::FILE* everything = argc > 1 ? std::fopen(argv[1], "wb") : nullptr;
  Operands* in = nullptr;
  unsigned long long* out = nullptr;
  ulonglong2* cells = nullptr;
  cudaMalloc(&in, kThreads * sizeof *in);
  cudaMalloc(&out, kThreads * sizeof *out);
  cudaMalloc(&cells, kThreads * sizeof *cells);
  for (const Probe& probe : all_probes) {
    cudaMemcpy(in, operands_for(probe.name.front()).data(), kThreads * sizeof *in, cudaMemcpyHostToDevice);
    probe.kernel<<<kThreads / kBlock, kBlock>>>(in, out, cells);
    std::vector<std::uint64_t> results(kThreads);
    if (const auto error = cudaMemcpy(results.data(), out, kThreads * sizeof *out, cudaMemcpyDeviceToHost)) {
      std::fprintf(stderr, "%s: %s\n", probe.name.data(), cudaGetErrorString(error));
      return 1;
    }
    if (everything != nullptr) std::fwrite(results.data(), sizeof results[0], kThreads, everything);
    std::printf("%s", probe.name.data());
    if (probe.name.find("_approx") == std::string_view::npos) {
      std::printf(" %016lx", digest(results));
    } else {
      for (int thread = 0; thread < kThreads; ++thread) {
        if (is_sampled(thread)) std::printf(" %x", static_cast<unsigned>(results[thread]));
      }
    }
    std::printf("\n");
  }
}
