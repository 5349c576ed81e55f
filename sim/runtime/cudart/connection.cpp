#include "runtime/cudart/connection.h"

#include <sys/un.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace warpsim::runtime {
namespace {

constexpr int kStoppedStatus = 4;

int connect_to_server() {
  const char* name = std::getenv(kSocketVariable);
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name == nullptr ? 0 : std::min(std::strlen(name), sizeof(address.sun_path) - 1);
  std::copy_n(name, length, &address.sun_path[1]);
  const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const auto address_bytes = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  if (length == 0 || connect(server, reinterpret_cast<const sockaddr*>(&address), address_bytes) != 0) {
    std::fputs("warpsim: the stand-in CUDA runtime has no simulator to talk to; run the program with `warpsim exec`\n",
               stderr);
    stop_program();
  }
  return server;
}

struct Connection {
  Connection() {
    server.send(request::Hello::kKind);
    server.send(request::Hello());
    facts = server.receive<DeviceFacts>();
  }

  Channel server{connect_to_server()};
  DeviceFacts facts;
};

}  // namespace

const Channel& channel() { return immortal<Connection>().server; }
const DeviceFacts& device_facts() { return immortal<Connection>().facts; }

Error& last_error() {
  thread_local Error error = Error::success;
  return error;
}

void Context::flush_output() {
  if (device_output.empty()) return;
  std::fwrite(device_output.data(), 1, device_output.size(), stdout);
  std::fflush(stdout);
  device_output.clear();
}

void stop_program(const Disconnected& cause) {
  if (cause.error == EFAULT) std::raise(SIGSEGV);  // as copying with the program's bad pointer would have
  context().flush_output();
  std::cout.flush();
  std::fflush(nullptr);
  std::_Exit(kStoppedStatus);
}

void refuse(const std::string& reason) {
  const std::scoped_lock lock(context().mutex);
  try {
    tell(request::Refuse(), reason);
  } catch (const Disconnected&) {
    stop_program();
  }
  stop_program();
}

void refuse_call(std::string_view name) {
  if (name.starts_with("cuda") || name.starts_with("__")) {
    refuse("the program called " + std::string(name) + ", which the stand-in runtime does not implement");
  }
  refuse("the program reached for the CUDA driver (" + std::string(name) +
         "), which warpsim does not provide. The cause is the driver API, a library such as cuBLAS, or a static CUDA "
         "runtime in a stripped file or one loaded with dlopen; link with `nvcc -cudart shared`, and call the runtime "
         "API alone");
}

}  // namespace warpsim::runtime
