// Memory instructions of each kind and width, which the compiler may neither merge nor drop.
#pragma once
#include "bench.h"

enum class Access { load, load_l2, store, copy, add, add_float, add_returning, add_float_returning, compare_swap };
constexpr const char* kAccessNames[] = {
    "load", "load_l2", "store", "copy", "add", "add_float", "add_returning", "add_float_returning", "compare_swap"};

inline const char* name_of(Access access) { return kAccessNames[int(access)]; }

template <int Width>
using Word = std::conditional_t<Width == 4, uint1, std::conditional_t<Width == 8, uint2, uint4>>;

__device__ inline unsigned fold(uint1 v) { return v.x; }
__device__ inline unsigned fold(uint2 v) { return v.x ^ v.y; }
__device__ inline unsigned fold(uint4 v) { return v.x ^ v.y ^ v.z ^ v.w; }

template <int Width>
__device__ Word<Width> splat(unsigned v) {
  if constexpr (Width == 4)
    return {v};
  else if constexpr (Width == 8)
    return {v, v};
  else
    return {v, v, v, v};
}

// Memory holds zeros and keeps them if `zero` is 0. Returns what was read, folded into one word.
template <Access Kind, int Width>
__device__ unsigned touch(char* address, unsigned zero) {
  auto* word = reinterpret_cast<Word<Width>*>(address);
  auto* integer = reinterpret_cast<unsigned*>(address);
  auto* real = reinterpret_cast<float*>(address);
  if (Kind == Access::load) return fold(*word);
  if (Kind == Access::load_l2) {
    if constexpr (Width == 4)
      return __ldcg(integer);
    else
      return fold(__ldcg(word));
  }
  if (Kind == Access::add_returning) return atomicAdd(integer, zero);
  if (Kind == Access::add_float_returning) return __float_as_uint(atomicAdd(real, __uint_as_float(zero)));
  if (Kind == Access::compare_swap) return atomicCAS(integer, zero, zero);
  if (Kind == Access::store) *word = splat<Width>(zero);
  if (Kind == Access::add) atomicAdd(integer, zero);
  if (Kind == Access::add_float) atomicAdd(real, __uint_as_float(zero));
  return 0;
}
