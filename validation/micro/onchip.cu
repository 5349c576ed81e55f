// L1 hits and shared memory: the SM's cycles per instruction, and dependent latency, against the lanes' addresses.
#include "access.h"

constexpr int kUnroll = 16, kSharedBytes = 40 * kKiB;

// Each `group` of lanes is `lane_bytes` apart inside, and groups are `stride` bytes apart.
struct Lanes {
  int group, lane_bytes, stride, active = 32;
  std::vector<unsigned> offsets() const {
    std::vector<unsigned> bytes(active);
    for (int lane = 0; lane < active; ++lane) bytes[lane] = lane / group * stride + lane % group * lane_bytes;
    return bytes;
  }
};

__device__ char* zeroed_shared() {
  __shared__ uint4 words[kSharedBytes / sizeof(uint4)];
  for (int i = threadIdx.x; i < kSharedBytes / sizeof(uint4); i += blockDim.x) words[i] = {};
  __syncthreads();
  return reinterpret_cast<char*>(words);
}

// With Dependent, every address waits for the value before it, through one addition.
template <bool Shared, Access Kind, int Width, bool Dependent>
__global__ void __launch_bounds__(1024)
    hits(unsigned* cycles, int steps, char* global, const unsigned* offsets, unsigned lanes, unsigned zero) {
  char* const first = (Shared ? zeroed_shared() : global) + offsets[threadIdx.x % 32 % lanes];
  unsigned sum = 0;
  time_block(cycles, [&] {
    if (threadIdx.x % 32 >= lanes) return;
#pragma unroll 1
    for (int i = 0; i < steps; ++i) {
#pragma unroll
      for (int k = 0; k < kUnroll; ++k) {
        if (Dependent)
          sum = touch<Kind, Width>(first + sum, zero);
        else
          sum ^= touch<Kind, Width>(first + i * zero + k * 128, zero);
      }
    }
  });
  await(sum);
}

template <bool Shared, Access Kind, int Width>
void time_offsets(Row& row, const std::vector<unsigned>& bytes) {
  static const Buffer<char> global(kMiB);
  const Buffer<unsigned> offsets(bytes.size(), [&](size_t i) { return bytes[i]; });
  const auto time = [&](auto kernel, int warps) {
    const auto launch = [&](unsigned* cycles, int steps) {
      kernel<<<1, 32 * warps>>>(cycles, steps, global, offsets, bytes.size(), 0);
    };
    return cycles_per_step(launch, 16) / kUnroll / warps;
  };
  row("interval", time(hits<Shared, Kind, Width, false>, 32));
  row("one_warp_interval", time(hits<Shared, Kind, Width, false>, 1));
  if constexpr (Kind != Access::store && Kind != Access::add && Kind != Access::add_float)
    row("latency_with_add", time(hits<Shared, Kind, Width, true>, 1));
}

template <bool Shared, Access Kind, int Width>
void time_lanes(Lanes lanes) {
  Row row(Shared ? "shared" : "l1");
  row("access", name_of(Kind))("width", Width)("active", lanes.active)("group", lanes.group);
  row("lane_bytes", lanes.lane_bytes)("stride", lanes.stride);
  time_offsets<Shared, Kind, Width>(row, lanes.offsets());
}

template <bool Shared, Access Kind, int Width>
void time_strides() {
  const auto time = time_lanes<Shared, Kind, Width>;
  time({1, 0, 0}), time({1, 0, Width, 1}), time({1, 0, Width, 8}), time({1, 0, Width, 16});
  for (int stride = Width; stride <= (Shared ? 128 : 4096); stride *= 2) time({1, 0, stride});
  time({1, 0, 128 + Width});
  for (int group : {2, 4, 8, 16}) time({group, 0, Width}), time({group, Width, 0});
  if (!Shared) {
    for (int stride : {160, 256 + Width, 512 + Width, 1024 + Width, 4096 + Width}) time({1, 0, stride});
    // Several lines, first on the same banks and then on different ones.
    for (int group : {2, 4, 8, 16})
      for (int stride : {512, 512 + group * Width, 640 + group * Width}) time({group, Width, stride});
  }
}

template <int Width>
void time_gathers() {
  for (unsigned span : {512, 2048, 32768})
    for (unsigned seed = 1; seed <= 3; ++seed) {
      std::vector<unsigned> bytes(32);
      for (unsigned lane = 0; lane < 32; ++lane) bytes[lane] = mix(seed * span + lane) % (span / Width) * Width;
      Row row("l1_gather");
      time_offsets<false, Access::load, Width>(row("width", Width), bytes);
      row("offsets", bytes);
    }
}

template <bool Shared, Access Kind>
void time_widths() {
  time_strides<Shared, Kind, 4>(), time_strides<Shared, Kind, 8>(), time_strides<Shared, Kind, 16>();
}

template <Access Kind>
void time_shared_atomic() {
  for (Lanes lanes :
       {Lanes{1, 0, 4}, {1, 0, 8}, {1, 0, 32}, {1, 0, 128}, {2, 0, 4}, {8, 0, 4}, {1, 0, 0}, {1, 0, 4, 1}})
    time_lanes<true, Kind, 4>(lanes);
}

// A word that holds its own address gives the latency with no arithmetic in the chain.
__global__ void chase_l1(unsigned* cycles, int steps, size_t* cell) {
  size_t address = *cell = size_t(cell);
  time_block(cycles, [&] {
#pragma unroll 64
    for (int i = 0; i < steps; ++i) asm volatile("ld.global.u64 %0, [%0];" : "+l"(address)::"memory");
  });
  await(address);
}

__global__ void chase_shared(unsigned* cycles, int steps) {
  __shared__ unsigned cells[32];
  unsigned address = cells[threadIdx.x] = __cvta_generic_to_shared(cells + threadIdx.x);
  time_block(cycles, [&] {
#pragma unroll 64
    for (int i = 0; i < steps; ++i) asm volatile("ld.shared.u32 %0, [%0];" : "+r"(address)::"memory");
  });
  await(address);
}

void chases() {
  const Buffer<size_t> cell(1);
  const auto l1 = [&](unsigned* cycles, int steps) { chase_l1<<<1, 1>>>(cycles, steps, cell); };
  const auto shared = [](unsigned* cycles, int steps) { chase_shared<<<1, 32>>>(cycles, steps); };
  Row("chase")("l1", cycles_per_step(l1, 1024))("shared", cycles_per_step(shared, 1024));
}

void l1() {
  time_widths<false, Access::load>(), time_widths<false, Access::store>();
  time_gathers<4>(), time_gathers<8>(), time_gathers<16>();
}

void shared() {
  time_widths<true, Access::load>(), time_widths<true, Access::store>();
  time_shared_atomic<Access::add>(), time_shared_atomic<Access::add_returning>();
  time_shared_atomic<Access::add_float>(), time_shared_atomic<Access::compare_swap>();
}

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv, {{"chases", chases}, {"l1", l1}, {"shared", shared}});
}
