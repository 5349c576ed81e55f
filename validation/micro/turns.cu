// Which warp a scheduler prefers: when each of its warps passes the middle and the end of the same work.
#include "bench.h"

enum class Work { multiply, fused_multiply, logic, cipher };
constexpr const char* kWorkNames[] = {"multiply", "fused_multiply", "logic", "cipher"};

template <Work Kind>
__device__ void step(unsigned& x, unsigned& y) {
  if (Kind == Work::multiply) x = x * x + y;
  if (Kind == Work::fused_multiply) x = __float_as_uint(fmaf(__uint_as_float(x), __uint_as_float(x), 0.5f));
  if (Kind == Work::logic) x = __funnelshift_l(x, y, x);
  if (Kind == Work::cipher) x += y, y = __funnelshift_l(x ^ y, x ^ y, 7);
}

// Each half is `turns` trips through `Steps` steps on `Chains` independent values.
template <Work Kind, int Chains, int Steps>
__global__ void race(unsigned* times, int turns) {
  unsigned x[Chains], y[Chains], sum = 0;
  for (int c = 0; c < Chains; ++c) x[c] = threadIdx.x + c, y[c] = threadIdx.x * turns + c;
  __syncthreads();
  const unsigned start = now();
#pragma unroll
  for (int half = 0; half < 2; ++half) {
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
      for (int k = 0; k < Steps; ++k) step<Kind>(x[k % Chains], y[k % Chains]);
    }
    times[half * 32 + threadIdx.x / 32] = now() - start;
  }
  for (int c = 0; c < Chains; ++c) sum += x[c] ^ y[c];
  await(sum);
}

template <Work Kind, int Chains, int Steps>
void time_race() {
  constexpr int kSteps = 256;
  for (int warps : {3, 6}) {
    const Buffer<unsigned> times(64);
    for (int run = 0; run < 2; ++run)
      race<Kind, Chains, Steps><<<1, 128 * warps>>>(times, kSteps / Steps * (Steps < kSteps ? 4 : 1));
    const std::vector<unsigned> all = times.host();
    std::vector<unsigned> middles, ends;
    for (int warp = 0; warp < 4 * warps; warp += 4) middles.push_back(all[warp]), ends.push_back(all[32 + warp]);
    Row("turns")("work", kWorkNames[int(Kind)])("chains", Chains)("loop", Steps)("middles", middles)("ends", ends);
  }
}

template <Work Kind>
void time_races() {
  time_race<Kind, 1, 16>(), time_race<Kind, 1, 256>();
  time_race<Kind, 4, 16>(), time_race<Kind, 4, 64>(), time_race<Kind, 4, 256>();
}

void turns() {
  time_races<Work::multiply>(), time_races<Work::fused_multiply>();
  time_races<Work::logic>(), time_races<Work::cipher>();
}

int main(int argc, char** argv) { return run_benchmarks(argc, argv, {{"turns", turns}}); }
