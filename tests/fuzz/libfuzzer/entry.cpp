// libFuzzer's entry point. WARPSIM_FUZZ_READER names the reader; tests/fuzz/run.sh sets it and provides seeds.
#include <cstdint>
#include <cstdlib>

#include "fuzz/readers.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const reader = std::getenv("WARPSIM_FUZZ_READER");
  warpsim::fuzz::feed_reader(reader != nullptr ? reader : "trace", {reinterpret_cast<const char*>(data), size});
  return 0;
}
