#include "runtime/server/session.h"

#include <fmt/core.h>

#include <span>
#include <type_traits>

#include "binary/load.h"
#include "binary/names.h"
#include "runtime/server/device_facts.h"
#include "runtime/server/launch_rules.h"

namespace warpsim::runtime {
namespace {

/// The error that a real device gives for the fault so described.
Error error_for_fault(const std::string& message) {
  const auto says = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (says("Assertion `")) return Error::assertion;
  if (says("misaligned")) return Error::misaligned_address;
  return says("address") ? Error::illegal_address : Error::launch_failure;
}

KernelFacts facts_about(const binary::KernelInfo& kernel, const binary::Cubin& cubin, const Device& device) {
  KernelFacts facts{.found = true,
                    .registers = kernel.registers,
                    .max_threads = largest_block(kernel, device),
                    .architecture = cubin.architecture,
                    .virtual_architecture = cubin.virtual_architecture,
                    .shared_bytes = kernel.shared_bytes,
                    .local_bytes = kernel.stack_bytes,
                    .parameter_bytes = kernel.parameter_bytes,
                    .parameter_count = static_cast<std::uint32_t>(kernel.parameters.size())};
  for (const int section : kernel.constant_sections) {
    if (cubin.sections[section].bank == kUserConstantBank) facts.constant_bytes += cubin.sections[section].size;
  }
  return facts;
}

}  // namespace

Session::Session(int socket, std::string program, LaunchRunner& runner)
    : channel_(socket), program_(std::move(program)), runner_(runner) {}

template <class Request>
void Session::dispatch() {
  const auto request = channel_.receive<Request>();
  if constexpr (std::is_void_v<decltype(handle(request))>) {
    handle(request);
  } else {
    channel_.send<typename Request::Reply>(handle(request));
  }
}

void Session::serve() {
  const auto kind = channel_.receive<RequestKind>();
  const auto serve_one_of = [&]<class... Request>(Request...) {
    return ((kind == Request::kKind && (dispatch<Request>(), true)) || ...);
  };
  namespace r = request;
  if (!serve_one_of(r::Hello(), r::Refuse(), r::LoadModule(), r::FindKernel(), r::FindVariable(),
                    r::CountResidentBlocks(), r::Launch(), r::ShareMemory(), r::Allocate(), r::Release(), r::Write(),
                    r::Read(), r::Copy(), r::Fill())) {
    throw Unsupported(program_ +
                      ": its requests are garbled, as happens if a program uses CUDA on both sides of a fork");
  }
}

DeviceFacts Session::handle(const request::Hello& hello) {
  if (hello.version != kProtocolVersion) {
    throw InputError({program_}, "it loaded the stand-in runtime of another version of warpsim", "reinstall warpsim");
  }
  return facts_about(runner_.device());
}

void Session::handle(const request::Refuse&) { throw Unsupported(program_ + ": " + channel_.receive_text()); }

std::uint32_t Session::handle(const request::LoadModule&) {
  modules_.emplace_back(binary::load_fatbin(channel_.receive_text(), runner_.device().compute_capability, program_),
                        memory_);
  return static_cast<std::uint32_t>(modules_.size() - 1);
}

void Session::handle(const request::FindKernel& find) {
  sass::Module& module = modules_.at(find.module);
  const binary::KernelInfo* info = module.cubin().find_kernel(channel_.receive_text());
  if (info == nullptr) return channel_.send(KernelFacts());
  KernelFacts facts = facts_about(*info, module.cubin(), runner_.device());
  facts.id = static_cast<std::uint32_t>(kernels_.size());
  kernels_.push_back({&module, info, binary::short_kernel_name(info->name)});
  channel_.send(facts);
  for (const binary::Parameter& parameter : info->parameters) channel_.send(Span{parameter.offset, parameter.size});
}

Span Session::handle(const request::FindVariable& find) {
  const auto range = modules_.at(find.module).symbol(channel_.receive_text());
  return range ? Span{range->start, range->bytes} : Span();
}

int Session::handle(const request::CountResidentBlocks& count) {
  return resident_blocks(*kernels_.at(count.kernel).info, count.threads, count.dynamic_shared_bytes, runner_.device());
}

void Session::handle(const request::Launch& launch) {
  std::string printed;
  channel_.send(run(launch, channel_.receive_text(), printed));
  channel_.send_text(printed);
}

LaunchOutcome Session::run(const request::Launch& launch, const std::string& parameters, std::string& printed) {
  const LoadedKernel& loaded = kernels_.at(launch.kernel);
  if (const auto refusal = check_launch(launch, *loaded.info, runner_.device())) {
    runner_.warn(fmt::format("{} was not launched: {}", loaded.name, refusal->reason));
    return {refusal->error};
  }
  const bool timed = runner_.should_time(loaded.name);
  const auto bytes = std::as_bytes(std::span(parameters));
  const auto kernel =
      loaded.module->make_kernel({.kernel = loaded.info->name,
                                  .display_name = loaded.name,
                                  .where = {program_},
                                  .grid = launch.grid,
                                  .block = launch.block,
                                  .dynamic_shared_bytes = static_cast<std::int64_t>(launch.dynamic_shared_bytes),
                                  .arguments = {bytes.begin(), bytes.end()},
                                  .grid_id = ++launches_,
                                  .cooperative = launch.cooperative,
                                  .stack_bytes = static_cast<std::int64_t>(launch.stack_bytes),
                                  .host_writes = timed ? runner_.take_host_writes() : std::vector<AddressRange>(),
                                  .print = [&](std::string_view text) { printed += text; }},
                                 runner_.device());
  const KernelResult* result = timed ? &runner_.time(*kernel) : runner_.execute(*kernel);
  if (result == nullptr) return {.started = true};
  const bool faulted = result->status == Status::fault;
  return {.error = faulted ? error_for_fault(result->message) : Error::success,
          .started = true,
          .must_stop = !faulted && result->status != Status::finished,
          .nanoseconds = result->ns};
}

void Session::handle(const request::ShareMemory&) {
  if (!shared_) shared_.emplace();
  channel_.send(shared_->window());
  channel_.send_descriptor(shared_->descriptor());
}

Address Session::handle(const request::Allocate& allocate) {
  if (!allocate.shared) return memory_.allocate(allocate.bytes);
  const Address start = shared_.value().allocate(allocate.bytes);
  return start != 0 && memory_.adopt(reinterpret_cast<void*>(start), allocate.bytes) ? start : 0;
}

void Session::handle(const request::Release& release) {
  memory_.release(release.start);
  if (shared_) shared_->release(release.start);
}

std::byte* Session::bytes_at(Span span) {
  std::byte* bytes = memory_.host_pointer(span.start, span.bytes);
  if (bytes == nullptr)
    throw Unsupported(program_ + ": it has overwritten the stand-in runtime's record of its memory");
  return bytes;
}

std::byte* Session::bytes_to_write(Span span) {
  std::byte* bytes = bytes_at(span);
  runner_.note_host_write({span.start, span.bytes});
  return bytes;
}

void Session::handle(const request::Write& write) {
  channel_.receive_bytes(bytes_to_write(write.target), write.target.bytes);
}

void Session::handle(const request::Read& read) { channel_.send_bytes(bytes_at(read.source), read.source.bytes); }

void Session::handle(const request::Copy& copy) {
  std::memmove(bytes_to_write(copy.target), bytes_at({copy.source, copy.target.bytes}), copy.target.bytes);
}

void Session::handle(const request::Fill& fill) {
  bytes_to_write(fill.target);
  memory_.fill(fill.target.start, fill.value, fill.target.bytes);
}

}  // namespace warpsim::runtime
