// One kernel per operation, each applied to the operands of probe_operands.h. record_probes.cu runs them on a GPU.
// The first letter of a name chooses the operands. A name that ends in _approx is compared within a tolerance.
#include "probe_operands.h"

#ifndef REGISTER_PROBE
#define REGISTER_PROBE(name)
#endif

// The PTX sees the operands as A, B, C (64 bits), a, b, c (low words), ah, bh, ch (high words) and a16, b16, c16.
// It has p and q to work with, G and S as the addresses of 16 global and shared bytes of its own (holding A and B),
// and leaves results in X, x, y or x16.
#define PROBE(name, ptx)                                                                                    \
  extern "C" __global__ void name(const probes::Operands* in, unsigned long long* out, ulonglong2* cells) { \
    __shared__ ulonglong2 shared[probes::kBlock];                                                           \
    const unsigned i = blockIdx.x * probes::kBlock + threadIdx.x;                                           \
    const probes::Operands operands = in[i];                                                                \
    if constexpr (mentions(ptx, 'G')) cells[i] = {operands.a, operands.b};                                  \
    if constexpr (mentions(ptx, 'S')) shared[threadIdx.x] = {operands.a, operands.b};                       \
    asm volatile(                                                                                           \
        "{ .reg .b64 A, B, C, X, Y, G; .reg .b32 a, b, c, ah, bh, ch, x, y, z, w, S;"                       \
        ".reg .b16 a16, b16, c16, x16; .reg .pred p, q;"                                                    \
        "mov.b64 A, %1; mov.b64 B, %2; mov.b64 C, %3; mov.b64 G, %4; mov.b32 S, %5;"                        \
        "mov.b64 {a, ah}, A; mov.b64 {b, bh}, B; mov.b64 {c, ch}, C;"                                       \
        "cvt.u16.u32 a16, a; cvt.u16.u32 b16, b; cvt.u16.u32 c16, c;"                                       \
        "mov.b64 X, 0; mov.b32 x, 0; mov.b32 y, 0; mov.b16 x16, 0;" ptx                                     \
        "; mov.b64 Y, {x, y}; xor.b64 X, X, Y; cvt.u64.u16 Y, x16; xor.b64 %0, X, Y; }"                     \
        : "=l"(out[i])                                                                                      \
        : "l"(operands.a), "l"(operands.b), "l"(operands.c), "l"(cells + i),                                \
          "r"(static_cast<unsigned>(__cvta_generic_to_shared(shared + threadIdx.x)))                        \
        : "memory");                                                                                        \
  }                                                                                                         \
  REGISTER_PROBE(name)

__host__ __device__ constexpr bool mentions(const char* text, char name) {
  while (*text != '\0' && *text != name) ++text;
  return *text == name;
}

#define ROUNDINGS(name, before, after) \
  PROBE(name##_rn, before ".rn" after) \
  PROBE(name##_rz, before ".rz" after) \
  PROBE(name##_rm, before ".rm" after) \
  PROBE(name##_rp, before ".rp" after)
#define INTEGER_ROUNDINGS(name, before, after) \
  PROBE(name##_rni, before ".rni" after)       \
  PROBE(name##_rzi, before ".rzi" after)       \
  PROBE(name##_rmi, before ".rmi" after)       \
  PROBE(name##_rpi, before ".rpi" after)
// Gathers the results of several comparisons as the bits of x.
// clang-format off
#define TEST(comparison, operands) "setp." comparison " p, " operands "; shl.b32 x, x, 1; @p add.u32 x, x, 1;"
#define ORDERED(type, operands) \
  TEST("eq." type, operands) TEST("ne." type, operands) TEST("lt." type, operands) \
  TEST("le." type, operands) TEST("gt." type, operands) TEST("ge." type, operands)
#define UNORDERED(type, operands) \
  TEST("equ." type, operands) TEST("neu." type, operands) TEST("ltu." type, operands) TEST("leu." type, operands) \
  TEST("gtu." type, operands) TEST("geu." type, operands) TEST("num." type, operands) TEST("nan." type, operands)
// clang-format on
#define ATOMIC(name, operation, operands)                                                                  \
  PROBE(name##_global,                                                                                     \
        "atom.global." operation " " operands(G) "; ld.volatile.global.b64 Y, [G]; mad.lo.u64 X, Y, 3, X") \
  PROBE(name##_shared,                                                                                     \
        "atom.shared." operation " " operands(S) "; ld.volatile.shared.b64 Y, [S]; mad.lo.u64 X, Y, 3, X")
#define WORD(at) "y, [" #at "], b"
#define PAIR(at) "X, [" #at "], B"
#define WORD_SWAP(at) "y, [" #at "], b, c"
#define PAIR_SWAP(at) "X, [" #at "], B, C"
#define HALF(at) "x16, [" #at "], b16"

#include "probes_float.inc"
#include "probes_flow.inc"
#include "probes_integer.inc"
#include "probes_warp.inc"
