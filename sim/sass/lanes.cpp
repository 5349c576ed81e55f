#include "sass/lanes.h"

#include <cstdlib>

namespace warpsim::sass {

bool use_avx2() {
#if defined(__x86_64__)
  static const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                             __builtin_cpu_supports("bmi2") && std::getenv("WARPSIM_NO_AVX2") == nullptr;
  return usable;
#else
  return false;
#endif
}

}  // namespace warpsim::sass
