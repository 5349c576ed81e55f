// A test program is a table of cases. `PROGRAM CASE` runs one, and prints "ok" if all its checks hold.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define CUDA(call) CHECK((call) == cudaSuccess)

inline void check(bool holds, const char* text, int line) {
  if (holds) return;
  std::printf("line %d: %s (last error: %s)\n", line, text, cudaGetErrorName(cudaGetLastError()));
  std::exit(1);
}

struct Case {
  const char* name;
  void (*run)();
};

inline int run_case(int argc, char** argv, std::initializer_list<Case> cases) {
  for (const Case& one : cases) {
    if (argc < 2 || std::strcmp(argv[1], one.name) != 0) continue;
    one.run();
    std::puts("ok");
    return 0;
  }
  return 64;
}
