// Divergence and library functions, in C++. What matters most here is the count of instructions that warps issue.
#define FUNCTION_PROBE(name)                                                                          \
  __device__ unsigned long long name##_of(const probes::Operands& in, volatile unsigned* cell);       \
  extern "C" __global__ void name(const probes::Operands* in, unsigned long long* out, ulonglong2* cells) { \
    const unsigned i = blockIdx.x * probes::kBlock + threadIdx.x;                                     \
    out[i] = name##_of(in[i], reinterpret_cast<unsigned*>(cells + i));                                \
  }                                                                                                   \
  REGISTER_PROBE(name)                                                                                \
  __device__ unsigned long long name##_of(const probes::Operands& in, [[maybe_unused]] volatile unsigned* cell)

FUNCTION_PROBE(i_nested_loops) {
  unsigned sum = 0;
  for (unsigned i = 0; i < in.a % 7; ++i) {
    for (unsigned j = 0; j < in.b % 5; ++j) {
      if ((in.c >> (i + j) & 7) == 0) goto done;
      if ((in.c >> j & 3) == 1) break;
      sum = sum * 3 + i % (j + 1);
    }
    if (sum % 11 == 0) continue;
    sum ^= __activemask();
  }
done:
  return sum + __activemask();
}

__device__ __noinline__ unsigned walk(unsigned n) { return n < 2 ? __activemask() : walk(n - 1) * 3 + walk(n / 2); }
FUNCTION_PROBE(i_recursion) { return walk(in.a % 8); }

FUNCTION_PROBE(i_switch) {
  switch (in.a % 6) {
    case 0: return in.b / (in.c | 1);
    case 1: *cell = in.b;
    case 2: return __activemask();
    case 3: return __brevll(in.c) % 1000;
    default: return in.c;
  }
}

// The order in which the two sides of a branch run.
FUNCTION_PROBE(i_branch_order) {
  __shared__ unsigned turns[probes::kBlock / 32];
  unsigned* turn = turns + threadIdx.x / 32;
  *turn = 0;
  __syncwarp();
  unsigned result = 0;
  if ((threadIdx.x % 32 < blockIdx.x + 9) == (threadIdx.x < 64)) {
    result = atomicOr(turn, 1) & 2;
    for (int k = 0; k < in.a % 2; ++k) result += in.b / (in.c | 1) == 77;
  } else {
    result = atomicOr(turn, 2) & 1;
    for (int k = 0; k < in.a % 2; ++k) result += in.c / (in.b | 1) == 99;
  }
  return result;
}

// Whether lanes converge after a loop that yields, when some stay in it for 1 to 2^15 more turns.
FUNCTION_PROBE(i_yielding_loop) {
  *cell = threadIdx.x % 32 < 8 * (threadIdx.x / 32) + 1 ? (1 << blockIdx.x) + 1 : 1;
  unsigned turns = 0;
  do {
    ++turns;
  } while (turns < *cell);
  return static_cast<unsigned long long>(turns) << 32 | __activemask();
}

FUNCTION_PROBE(i_contended_shared_sum) {
  __shared__ float sums[probes::kBlock];
  sums[threadIdx.x] = 0;
  __syncwarp();
  atomicAdd(sums + threadIdx.x / 32 * 32 + in.c % 8, 1.0F);
  __syncwarp();
  return sums[threadIdx.x];
}

FUNCTION_PROBE(i_shared_sum_on_one_bank) {
  __shared__ float sums[32 * probes::kBlock];
  sums[32 * threadIdx.x] = 0;
  __syncwarp();
  atomicAdd(sums + 32 * (threadIdx.x ^ 1), in.c % 8);
  __syncwarp();
  return sums[32 * threadIdx.x];
}

FUNCTION_PROBE(i_shuffle_across_branches) {
  if (in.c % 2 == 0) return __shfl_xor_sync(~0U, in.a, 1) + 5;
  *cell = 1;
  return __shfl_xor_sync(~0U, in.b, 1);
}

// Which lane's store stays, and in which order lanes take their turn at an atomic.
FUNCTION_PROBE(i_lane_order) {
  __shared__ unsigned words[probes::kBlock];
  volatile unsigned* word = words + threadIdx.x / 32 * 2;
  volatile unsigned* first_cell = cell - threadIdx.x % 32 * 4;
  word[0] = word[1] = first_cell[0] = first_cell[1] = threadIdx.x;
  __syncwarp();
  const unsigned stored = word[0] << 8 | first_cell[0];
  const unsigned swapped = atomicExch(const_cast<unsigned*>(word + 1), threadIdx.x) << 8 |
                           atomicExch(const_cast<unsigned*>(first_cell + 1), threadIdx.x);
  return stored << 16 | swapped;
}

// Counts of instructions show which operands send a division down its slow path: here, every pair of exponents.
FUNCTION_PROBE(f_division_paths) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 1024; ++i) {
    const unsigned exponents = (blockIdx.x * probes::kBlock + threadIdx.x) / 32 * 1024 + i;
    const float quotient = __uint_as_float(exponents / 256 << 23 | (in.a & 0x807fffff) | 1) /
                           __uint_as_float(exponents % 256 << 23 | (in.b & 0x807fffff) | 1);
    sum = sum * 3 + __float_as_uint(quotient);
  }
  return sum;
}
