// The stand-in's link to `warpsim exec`, and the frame around each of its calls.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "runtime/channel.h"
#include "runtime/protocol.h"

#define CUDA_API extern "C" __attribute__((visibility("default")))

/// Defines a call that we lack, unless another file defines it properly.
#define WARPSIM_FALLBACK(name) \
  CUDA_API __attribute__((weak)) void name() { warpsim::runtime::refuse_call(#name); }

namespace warpsim::runtime {

/// Made on first use and never destroyed, since programs call CUDA from their own static constructors and destructors.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

/// Connects on first use.
const Channel& channel();
const DeviceFacts& device_facts();

template <class Request, class... Text>
void tell(const Request& request, const Text&... text) {
  const Channel& server = channel();
  server.send(Request::kKind);
  server.send(request);
  (server.send_text(text), ...);
}

template <class Request, class... Text>
typename Request::Reply ask(const Request& request, const Text&... text) {
  tell(request, text...);
  return channel().receive<typename Request::Reply>();
}

/// Ends the program, keeping what it has printed. The server knows why, and tells the user.
[[noreturn]] void stop_program(const Disconnected& cause = {});
[[noreturn]] void refuse(const std::string& reason);
[[noreturn]] void refuse_call(std::string_view name);

/// Thrown within a call, to return an error from it.
struct Failure {
  Error error;
};

inline void require(bool condition, Error otherwise = Error::invalid_value) {
  if (!condition) throw Failure{otherwise};
}

/// What a result pointer points to, which the program must supply.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

struct Context {
  std::recursive_mutex mutex;
  Error fault = Error::success;  ///< As on a real device, every call after a fault fails with it.
  double nanoseconds = 0;        ///< Simulated time: the sum of the timed launches.
  std::uint64_t stack_bytes = 1024;
  std::string device_output;  ///< Device printf, held back until the program waits for the device.

  void flush_output();
};

inline Context& context() { return immortal<Context>(); }
Error& last_error();

/// Runs the body of a runtime call.
template <class Body>
Error api(Body body) {
  const std::scoped_lock lock(context().mutex);
  try {
    if (context().fault != Error::success) {
      context().flush_output();
      throw Failure{context().fault};
    }
    body();
    return Error::success;
  } catch (const Failure& failure) {
    return last_error() = failure.error;
  } catch (const Disconnected& cause) {
    stop_program(cause);
  }
}

/// For advice that changes nothing here, because all work is done by the time its call returns.
inline Error accept() {
  return api([] {});
}

/// For calls that would wait for the device.
inline Error synchronize() {
  return api([] { context().flush_output(); });
}

template <class T, class Value>
Error answer(T* result, Value value) {
  return api([&] { out(result) = static_cast<T>(value); });
}

}  // namespace warpsim::runtime
