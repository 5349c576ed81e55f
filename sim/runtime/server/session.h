#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "binary/cubin.h"
#include "runtime/channel.h"
#include "runtime/protocol.h"
#include "runtime/server/launch_runner.h"
#include "runtime/server/shared_memory.h"
#include "sass/module.h"

namespace warpsim::runtime {

/// One process's CUDA context: its memory and modules, and the answers to its requests.
class Session {
 public:
  /// Owns the socket. `program` is the name to blame in messages.
  Session(int socket, std::string program, LaunchRunner& runner);

  [[nodiscard]] int socket() const { return channel_.socket(); }
  /// Carries out one request. Throws Disconnected if the process has gone, or Unsupported or InputError to stop it.
  void serve();

 private:
  struct LoadedKernel {
    sass::Module* module;
    const binary::KernelInfo* info;
    std::string name;
  };

  template <class Request>
  void dispatch();

  DeviceFacts handle(const request::Hello& hello);
  void handle(const request::Refuse&);
  std::uint32_t handle(const request::LoadModule&);
  void handle(const request::FindKernel& find);
  Span handle(const request::FindVariable& find);
  int handle(const request::CountResidentBlocks& count);
  void handle(const request::Launch& launch);
  void handle(const request::ShareMemory&);
  Address handle(const request::Allocate& allocate);
  void handle(const request::Release& release);
  void handle(const request::Write& write);
  void handle(const request::Read& read);
  void handle(const request::Copy& copy);
  void handle(const request::Fill& fill);

  LaunchOutcome run(const request::Launch& launch, const std::string& parameters, std::string& printed);
  std::byte* bytes_at(Span span);
  std::byte* bytes_to_write(Span span);

  Channel channel_;
  std::string program_;
  LaunchRunner& runner_;
  std::optional<SharedMemory> shared_;
  sass::DeviceMemory memory_;
  std::deque<sass::Module> modules_;
  std::vector<LoadedKernel> kernels_;
  std::uint64_t launches_ = 0;
};

}  // namespace warpsim::runtime
