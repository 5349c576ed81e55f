// What the stand-in runtime, inside the user's program, asks of `warpsim exec`, which holds the simulated device.
// Keeping the two in separate processes means that a program that crashes takes no result with it.
//
// A request is its kind, its struct and any text that its comment names. The server answers if the struct names a
// Reply, and hangs up when the program must stop.
#pragma once

#include <cstdint>

#include "runtime/cuda_enums.h"
#include "support/basics.h"

namespace warpsim::runtime {

/// Names the server's socket, in Linux's abstract namespace.
constexpr const char* kSocketVariable = "WARPSIM_SOCKET";
constexpr std::uint32_t kProtocolVersion = 1;

enum class RequestKind : std::uint32_t {
  hello,
  refuse,
  load_module,
  find_kernel,
  find_variable,
  count_resident_blocks,
  launch,
  share_memory,
  allocate,
  release,
  write,
  read,
  copy,
  fill,
};

struct Span {
  Address start = 0;
  std::uint64_t bytes = 0;
};

struct KernelFacts {
  bool found = false;
  std::uint32_t id = 0;
  int registers = 0;
  int max_threads = 0;  ///< That its registers and launch bounds allow.
  int architecture = 0;
  int virtual_architecture = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t constant_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t parameter_count = 0;
};

struct LaunchOutcome {
  Error error = Error::success;
  bool started = false;    ///< Then an error is a fault, which the program learns of when it next synchronises.
  bool must_stop = false;  ///< A real device would hang, or would do what we cannot.
  double nanoseconds = 0;
};

namespace request {

struct Hello {
  static constexpr auto kKind = RequestKind::hello;
  using Reply = DeviceFacts;
  std::uint32_t version = kProtocolVersion;
};

/// Text: what the program needs that we lack.
struct Refuse {
  static constexpr auto kKind = RequestKind::refuse;
};

/// Text: a fat binary.
struct LoadModule {
  static constexpr auto kKind = RequestKind::load_module;
  using Reply = std::uint32_t;
};

/// Text: the mangled name. A Span for each parameter follows the reply.
struct FindKernel {
  static constexpr auto kKind = RequestKind::find_kernel;
  using Reply = KernelFacts;
  std::uint32_t module;
};

/// Text: the mangled name. The reply starts at 0 if there is no such variable.
struct FindVariable {
  static constexpr auto kKind = RequestKind::find_variable;
  using Reply = Span;
  std::uint32_t module;
};

struct CountResidentBlocks {
  static constexpr auto kKind = RequestKind::count_resident_blocks;
  using Reply = int;
  std::uint32_t kernel;
  int threads;
  std::uint64_t dynamic_shared_bytes;
};

/// Text: the parameter block. What the kernel printed follows the reply.
struct Launch {
  static constexpr auto kKind = RequestKind::launch;
  using Reply = LaunchOutcome;
  std::uint32_t kernel = 0;
  Dim3 grid;
  Dim3 block;
  bool cooperative = false;
  std::uint64_t dynamic_shared_bytes = 0;
  std::uint64_t dynamic_shared_limit = 0;  ///< What the program has opted in to.
  std::uint64_t stack_bytes = 0;
};

/// Asks for the memory behind pinned and managed allocations, which both processes map at the addresses in the reply.
/// Its file descriptor follows.
struct ShareMemory {
  static constexpr auto kKind = RequestKind::share_memory;
  using Reply = Span;
};

/// The reply is 0 if there is no room.
struct Allocate {
  static constexpr auto kKind = RequestKind::allocate;
  using Reply = Address;
  std::uint64_t bytes;
  bool shared;
};

struct Release {
  static constexpr auto kKind = RequestKind::release;
  Address start;
};

/// The bytes follow.
struct Write {
  static constexpr auto kKind = RequestKind::write;
  Span target;
};

/// The bytes come back.
struct Read {
  static constexpr auto kKind = RequestKind::read;
  Span source;
};

struct Copy {
  static constexpr auto kKind = RequestKind::copy;
  Span target;
  Address source;
};

struct Fill {
  static constexpr auto kKind = RequestKind::fill;
  Span target;
  std::uint8_t value;
};

}  // namespace request
}  // namespace warpsim::runtime
