// Branches, reconvergence, barriers, fences and special registers.
#include "bench.h"

constexpr int kUnroll = 16;

// What the steps work on. `zero` is 0 and `lane_zero` is 0 in every lane, but the compiler knows neither.
struct State {
  unsigned* memory;
  unsigned zero, lane_zero, x;
};

// A block that is too long to predicate, and is seldom run.
__device__ void detour(State& s) {
#pragma unroll
  for (int k = 0; k < 12; ++k) s.x = s.x * s.x + k;
}

#define STEP(Name, ...)                                                                                 \
  struct Name {                                                                                         \
    static constexpr const char* kName = #Name;                                                         \
    __device__ static void run([[maybe_unused]] State& s, [[maybe_unused]] unsigned k) { __VA_ARGS__; } \
  }

STEP(multiply, s.x = s.x * s.x + 1);
STEP(uniform_skip, s.x = s.x * s.x + 1; if (s.zero > k) detour(s));
STEP(uniform_fall_through, s.x = s.x * s.x + 1; if (s.zero <= k) detour(s));
STEP(converged_skip, s.x = s.x * s.x + 1; if (s.lane_zero > k) detour(s));
STEP(converged_fall_through, s.x = s.x * s.x + 1; if (s.lane_zero <= k) detour(s));
STEP(diverged, s.x = s.x * s.x + 1; if (threadIdx.x % 32 <= k) detour(s));
STEP(barrier, __syncthreads());
STEP(barrier_count, s.x = __syncthreads_count(s.x));
STEP(block_fence, __threadfence_block());
STEP(device_fence, __threadfence());
STEP(store_block_fence, s.memory[threadIdx.x] = k; __threadfence_block());
STEP(store_device_fence, s.memory[threadIdx.x] = k; __threadfence());
STEP(special_register, unsigned id; asm volatile("mov.u32 %0, %%warpid;" : "=r"(id)); await(id); s.x ^= now());
STEP(clock_read, await(s.x); s.x ^= now());

template <class Step, int Unroll>
__global__ void repeat(unsigned* cycles, int steps, unsigned* memory, unsigned zero) {
  State s = {memory, zero, memory[1024 + threadIdx.x], threadIdx.x};
  time_block(cycles, [&] {
#pragma unroll 1
    for (int i = 0; i < steps; ++i) {
#pragma unroll
      for (int k = 0; k < Unroll; ++k) Step::run(s, k);
    }
  });
  await(s.x);
}

template <class Step, int Unroll = kUnroll>
void time_step() {
  const Buffer<unsigned> memory(2048);
  Row row("control");
  row("step", Step::kName)("unroll", Unroll);
  for (int warps : {1, 2, 4, 8, 16, 32}) {
    const auto launch = [&](unsigned* cycles, int steps) {
      repeat<Step, Unroll><<<1, 32 * warps>>>(cycles, steps, memory, 0);
    };
    row(("w" + std::to_string(warps)).c_str(), cycles_per_step(launch) / Unroll);
  }
}

void branches() {
  time_step<multiply, 1>(), time_step<multiply, 4>(), time_step<multiply>(), time_step<multiply, 64>();
  time_step<uniform_skip>(), time_step<uniform_fall_through>();
  time_step<converged_skip>(), time_step<converged_fall_through>(), time_step<diverged>();
}

void synchronisation() {
  time_step<barrier>(), time_step<barrier_count>();
  time_step<block_fence>(), time_step<device_fence>(), time_step<store_block_fence>(), time_step<store_device_fence>();
}

void special_registers() { time_step<special_register>(), time_step<clock_read>(); }

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv,
                        {{"branches", branches}, {"synchronisation", synchronisation}, {"special", special_registers}});
}
