// Arithmetic: the latency and rate of each operation, which pairs share a pipe, and register bank conflicts.
#include <cuda_fp16.h>

#include "bench.h"

// An operation makes a chain's next value from its last two, so that the compiler cannot fold steps together.
#define OPERATION(Name, Type, ...)                                       \
  struct Name {                                                          \
    using T = Type;                                                      \
    static constexpr const char* kName = #Name;                          \
    __device__ static T step(T x, [[maybe_unused]] T y) { __VA_ARGS__; } \
  }
#define PTX(Name, Type, constraint, text) \
  OPERATION(Name, Type, T r; asm volatile(text : "=" constraint(r) : constraint(x), constraint(y)); return r)

using Wide = unsigned long long;
PTX(FFMA, float, "f", "fma.rn.f32 %0, %1, %1, 0f3f000000;");
PTX(FADD, float, "f", "add.rn.f32 %0, %1, 0f3f000000;");
PTX(FMNMX, float, "f", "{.reg .f32 t; neg.f32 t, %1; min.f32 %0, t, %2;}");
OPERATION(IADD3, unsigned, return x + y + blockDim.y);
PTX(LOP3, unsigned, "r", "lop3.b32 %0, %1, %2, 0x1234567, 0x6a;");
PTX(SHF, unsigned, "r", "shf.l.wrap.b32 %0, %1, %1, %1;");
PTX(PRMT, unsigned, "r", "prmt.b32 %0, %1, %2, 0x5241;");
PTX(ISETP_SEL, unsigned, "r", "{.reg .pred p; setp.gt.u32 p, %1, 77; selp.b32 %0, %2, 99, p;}");
PTX(VIADD_LOP3, unsigned, "r", "{.reg .b32 t; add.u32 t, %1, 77; xor.b32 %0, t, %2;}");
PTX(IMAD, unsigned, "r", "mad.lo.u32 %0, %1, %1, 77;");
PTX(IMAD_HI, unsigned, "r", "mul.hi.u32 %0, %1, %1;");
OPERATION(IMAD_WIDE, Wide, return Wide(unsigned(x)) * unsigned(x) + x);
PTX(IDP, unsigned, "r", "dp4a.u32.u32 %0, %1, %1, %2;");
PTX(POPC, unsigned, "r", "popc.b32 %0, %1;");
PTX(FLO, unsigned, "r", "bfind.u32 %0, %1;");
PTX(I2FP, unsigned, "r", "{.reg .f32 t; cvt.rn.f32.s32 t, %1; mov.b32 %0, t;}");
PTX(I2F, unsigned, "r", "{.reg .f32 t; cvt.rp.f32.s32 t, %1; mov.b32 %0, t;}");
PTX(F2I, unsigned, "r", "{.reg .f32 t; mov.b32 t, %1; cvt.rzi.s32.f32 %0, t;}");
OPERATION(F2F_64, unsigned, return __double2hiint(double(__uint_as_float(x))));
OPERATION(I2F_64, unsigned, return __double2hiint(double(x)));
OPERATION(F2FP, float, const half2 h = __floats2half2_rn(x, y); return reinterpret_cast<const float&>(h));
PTX(MUFU, float, "f", "ex2.approx.ftz.f32 %0, %1;");
PTX(HFMA2, unsigned, "r", "fma.rn.f16x2 %0, %1, %1, %2;");
PTX(HADD2_F32, float, "f", "{.reg .f16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h;}");
PTX(DFMA, double, "d", "fma.rn.f64 %0, %1, %1, 0d3fe0000000000000;");
PTX(DADD, double, "d", "add.rn.f64 %0, %1, 0d3fe0000000000000;");
OPERATION(SHFL, unsigned, return __shfl_xor_sync(~0u, x, 1));
OPERATION(ISETP_VOTE, unsigned, return __ballot_sync(~0u, x > threadIdx.x));
OPERATION(MATCH, unsigned, return __match_any_sync(~0u, x));
#if __CUDA_ARCH__ >= 800 || !defined(__CUDA_ARCH__)
OPERATION(REDUX, unsigned, return __reduce_add_sync(~0u, x));
OPERATION(HMMA, float4, const unsigned a = threadIdx.x; asm volatile(
              "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
              : "+f"(x.x), "+f"(x.y), "+f"(x.z), "+f"(x.w)
              : "r"(a));
          return x);
#else
OPERATION(REDUX, unsigned, return x);
OPERATION(HMMA, float4, return x);
#endif

constexpr int kUnroll = 128;

template <class Op, int Chains>
__device__ void run_chains(void* memory, int steps) {
  using T = typename Op::T;
  T* values = static_cast<T*>(memory) + threadIdx.x;
  T x[Chains], y[Chains];
  for (int c = 0; c < Chains; ++c) x[c] = values[c], y[c] = values[c + Chains];
#pragma unroll 1
  for (int i = 0; i < steps; ++i) {
#pragma unroll
    for (int k = 0; k < kUnroll; ++k) {
      const T next = Op::step(x[k % Chains], y[k % Chains]);
      y[k % Chains] = x[k % Chains];
      x[k % Chains] = next;
    }
  }
  for (int c = 0; c < Chains; ++c) values[c] = x[c];
}

// Alternate groups of four warps run operations `first` and `second`, so every scheduler gets both.
template <int Chains, class... Ops>
__global__ void __launch_bounds__(1024) mixed(unsigned* cycles, int steps, void* memory, int first, int second) {
  const int mine = __shfl_sync(~0u, threadIdx.x / 128 % 2 ? second : first, 0);
  time_block(cycles, [&] {
    int index = 0;
    ((index++ == mine ? run_chains<Ops, Chains>(memory, steps) : void()), ...);
  });
}

template <class... Ops>
struct Suite {
  static inline const std::vector<std::string> names = {Ops::kName...};

  template <int Chains>
  static double time(int warps, int first, int second) {
    const Buffer<float4> memory(2048);
    const auto launch = [&](unsigned* cycles, int steps) {
      mixed<Chains, Ops...><<<1, 32 * warps>>>(cycles, steps, memory, first, second);
    };
    return cycles_per_step(launch) / kUnroll;
  }
};

using All = Suite<FFMA, IMAD, LOP3, MUFU, DFMA, HFMA2, SHFL, FADD, FMNMX, IADD3, SHF, PRMT, ISETP_SEL, VIADD_LOP3,
                  IMAD_HI, IMAD_WIDE, IDP, POPC, FLO, I2FP, I2F, F2I, F2F_64, I2F_64, F2FP, HADD2_F32, DADD, ISETP_VOTE,
                  MATCH, REDUX, HMMA>;
constexpr int kPartners = 7;  // The first of `All`: one operation of each known pipe.

// `interval` is a scheduler's cycles per step. `with_X` is its cycles for one step of each: the sum if they share a
// pipe.
void pipes() {
  for (int op = 0; op < int(All::names.size()); ++op) {
    Row row("pipe");
    row("op", All::names[op])("latency", All::time<1>(1, op, op))("interval", All::time<4>(32, op, op) / 8);
    row("one_warp_interval", All::time<4>(1, op, op));
    for (int other = 0; other < kPartners; ++other)
      row(("with_" + All::names[other]).c_str(), All::time<4>(32, op, other) / 4);
  }
}

// A 16-byte load pins its words to four consecutive registers, which fixes each operand's bank.
template <int Sources, int InOneBank>
__global__ void banked(unsigned* cycles, int steps, float4* memory) {
  constexpr int kSets = 4;
  float4 a[kSets], b[kSets], c[kSets];
  memory += threadIdx.x;
  for (int s = 0; s < kSets; ++s) a[s] = memory[s], b[s] = memory[s + kSets], c[s] = memory[s + 2 * kSets];
  const auto step = [](float& sum, float same, float other, float third) {
    const float operand = InOneBank == Sources ? same : other;
    sum = Sources == 2 ? sum + operand : fmaf(operand, third, sum);
  };
  time_block(cycles, [&] {
#pragma unroll 1
    for (int i = 0; i < steps; ++i) {
#pragma unroll
      for (int k = 0; k < kUnroll / 4; ++k) {
        const int s = k % kSets;
        step(a[s].x, b[s].x, b[s].y, c[s].x), step(a[s].y, b[s].y, b[s].z, c[s].y);
        step(a[s].z, b[s].z, b[s].w, c[s].z), step(a[s].w, b[s].w, b[s].x, c[s].w);
      }
    }
  });
  for (int s = 0; s < kSets; ++s) memory[s] = a[s], memory[s + 2 * kSets] = b[s], memory[s + 4 * kSets] = c[s];
}

template <int Sources, int InOneBank>
void time_banks() {
  const Buffer<float4> memory(2048);
  for (int warps : {4, 16}) {
    const auto launch = [&](unsigned* cycles, int steps) {
      banked<Sources, InOneBank><<<1, 32 * warps>>>(cycles, steps, memory);
    };
    Row("register_banks")("sources", Sources)("in_one_bank", InOneBank)("warps", warps)(
        "interval", cycles_per_step(launch) / kUnroll / (warps / 4));
  }
}

void register_banks() { time_banks<2, 1>(), time_banks<2, 2>(), time_banks<3, 2>(), time_banks<3, 3>(); }

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv, {{"pipes", pipes}, {"register_banks", register_banks}});
}
