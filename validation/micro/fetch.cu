// Instruction and constant caches. Run under Nsight Compute, first passes start as cold as its measurements do.
#include "bench.h"

constexpr int kPasses = 3;

// Four independent chains, so a warp can issue every cycle.
template <int Instructions>
__device__ void straight_line(float (&x)[4]) {
#pragma unroll
  for (int k = 0; k < Instructions; ++k) x[k % 4] = fmaf(x[k % 4], x[k % 4], 0.25f);
}

template <int Instructions>
__global__ void run_code(unsigned* cycles, int passes) {
  float x[4] = {float(threadIdx.x), float(threadIdx.y), float(threadIdx.z), float(blockIdx.x)};
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass)
    time_block(cycles + blockIdx.x * kPasses + pass, [&] {
      x[0] += __uint_as_float(now() & 1), x[1] += x[0], x[2] += x[0], x[3] += x[0];
      straight_line<Instructions>(x);
      await(x[0] + x[1] + x[2] + x[3]);
    });
}

template <int Instructions>
void time_code() {
  for (const auto& [blocks, warps] : {std::pair{1, 1}, {sm_count(), 1}, {sm_count(), 8}}) {
    const Buffer<unsigned> cycles(blocks * kPasses);
    flush_l2();
    run_code<Instructions><<<blocks, 32 * warps>>>(cycles, kPasses);
    const std::vector<unsigned> times = cycles.host();
    std::vector<unsigned> means(kPasses);
    for (size_t i = 0; i < times.size(); ++i) means[i % kPasses] += times[i];
    Row("code")("instructions", Instructions)("blocks", blocks)("warps", warps)("first_pass", means[0] / blocks)(
        "last_pass", means.back() / blocks);
  }
}

// Reads the clock between `Count` pieces of code, twice over.
template <int Count, class Piece>
__device__ void stamp_pieces(unsigned* out, int passes, Piece piece) {
  __shared__ unsigned stamps[2][Count + 1];
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass) {
    volatile unsigned* mine = stamps[pass];
#pragma unroll
    for (int k = 0; k < Count; ++k) mine[k] = now(), piece(k, pass);
    mine[Count] = now();
  }
#pragma unroll 1
  for (int i = 0; i < 2 * Count; ++i) out[i] = stamps[i / Count][i % Count + 1] - stamps[i / Count][i % Count];
}

struct Parameters {
  unsigned words[512];
};
__constant__ unsigned table[16384];

// Each piece is about 128 bytes of code.
__global__ void stamp_code(unsigned* out, int passes, unsigned, Parameters) {
  unsigned x = threadIdx.x;
  stamp_pieces<192>(out, passes, [&](int, int) {
    for (int k = 0; k < 5; ++k) x = x * x + 1;
    await(x);
  });
}

// Each piece jumps over 8 KiB of code.
__global__ void stamp_jumps(unsigned* out, int passes, unsigned zero, Parameters) {
  float x[4] = {float(threadIdx.x), float(threadIdx.y), float(threadIdx.z), float(blockIdx.x)};
  stamp_pieces<16>(out, passes, [&](unsigned k, int) {
    if (zero > k) straight_line<512>(x), await(x[0] + x[1] + x[2] + x[3]);
  });
}

// Each piece reads the next 64 bytes of the parameters, or of a constant array by a register address.
__global__ void stamp_parameters(unsigned* out, int passes, unsigned, const __grid_constant__ Parameters p) {
  stamp_pieces<32>(out, passes, [&](int k, int pass) { await(p.words[k * 16 + pass + threadIdx.x]); });
}

__global__ void stamp_constants(unsigned* out, int passes, unsigned, Parameters) {
  stamp_pieces<32>(out, passes, [&](int k, int pass) { await(table[k * 16 + pass + threadIdx.x]); });
}

// The same array by an address that the whole warp shares.
__global__ void stamp_uniform(unsigned* out, int passes, unsigned, Parameters) {
  stamp_pieces<32>(out, passes, [&](int k, int pass) { await(threadIdx.x ^ table[k * 16 + pass]); });
}

void stamps() {
  using Kernel = void (*)(unsigned*, int, unsigned, Parameters);
  const std::tuple<const char*, Kernel, int> kernels[] = {{"code", stamp_code, 192},
                                                          {"jumps", stamp_jumps, 16},
                                                          {"parameters", stamp_parameters, 32},
                                                          {"constants", stamp_constants, 32},
                                                          {"uniform_constants", stamp_uniform, 32}};
  for (const auto& [name, kernel, count] : kernels) {
    const Buffer<unsigned> out(2 * count);
    flush_l2();
    kernel<<<1, 1>>>(out, 2, 0, {});
    const std::vector<unsigned> times = out.host();
    Row("stamps")("pieces", name)("first_pass", std::vector(times.begin(), times.begin() + count))(
        "second_pass", std::vector(times.begin() + count, times.end()));
  }
}

// The table holds zeros. Lanes are `lane_words` apart, and each step moves 64 bytes on through `words`.
__global__ void chase_constants(unsigned* cycles, int steps, unsigned words, unsigned lane_words) {
  unsigned at = threadIdx.x % 32 * lane_words;
  time_block(cycles, [&] {
#pragma unroll 16
    for (int i = 0; i < steps; ++i) at = (at + 16 + table[at]) & (words - 1);
  });
  await(at);
}

void constants() {
  const auto time = [](unsigned bytes, unsigned lane_words, int warps) {
    const auto launch = [=](unsigned* cycles, int steps) {
      chase_constants<<<1, 32 * warps>>>(cycles, steps, bytes / 4, lane_words);
    };
    Row("constant")("bytes", bytes)("lane_words", lane_words)("warps", warps)("step", cycles_per_step(launch, 2048));
  };
  for (unsigned bytes = 1024; bytes <= sizeof table; bytes *= 2) time(bytes, 0, 1);
  time(1024, 0, 32), time(1024, 1, 1), time(1024, 1, 32);
}

void code() {
  time_code<64>(), time_code<256>(), time_code<1024>(), time_code<1536>(), time_code<2560>();
  time_code<4096>(), time_code<7168>(), time_code<10240>(), time_code<16384>();
}

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv, {{"code", code}, {"stamps", stamps}, {"constants", constants}});
}
