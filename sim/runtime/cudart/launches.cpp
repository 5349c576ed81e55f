// Every form of launch, and what a program can ask about its kernels. A kernel's handle is its stub's address.
#include "runtime/cudart/launches.h"

#include <span>

#include "runtime/cudart/memory.h"
#include "runtime/cudart/modules.h"

namespace warpsim::runtime {
namespace {

constexpr std::size_t kMostHeldOutput = 1 << 20;

/// cudaLaunchAttribute
struct LaunchAttribute {
  enum Id : int { cooperative = 2, cluster_shape = 4, programmatic_event = 7, completion_event = 12 } id;
  union alignas(8) {
    int flag;
    std::array<unsigned, 3> shape;
    Event* event;
    std::array<char, 64> padding;
  } value;
};

/// cudaLaunchConfig_t
struct LaunchConfiguration {
  LaunchShape shape;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

/// cudaFuncAttributes, without its reserved end.
struct FunctionAttributes {
  std::size_t shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int max_threads;
  int registers;
  int virtual_architecture;
  int architecture;
  int caches_in_l1;
  int dynamic_shared_limit;
  int preferred_carveout;
  std::array<int, 6> cluster_settings;
};

/// A stack, because the arguments of one launch can make another.
std::vector<LaunchShape>& pending_shapes() {
  // Not thread_local storage itself, which is gone before the program's static destructors have launched their kernels.
  thread_local auto* const shapes = new std::vector<LaunchShape>();
  return *shapes;
}

void run_launch(const request::Launch& launch, const std::string& parameters) {
  memory().before_launch();
  const LaunchOutcome outcome = ask(launch, parameters);
  Context& state = context();
  state.device_output += channel().receive_text();
  if (outcome.must_stop) stop_program();
  require(outcome.started, outcome.error);
  state.fault = outcome.error;
  state.nanoseconds += outcome.nanoseconds;
  if (state.device_output.size() > kMostHeldOutput) state.flush_output();
  memory().after_launch();
}

int resident_blocks(const void* stub, int threads, std::size_t shared_bytes) {
  const ProgramKernel& kernel = find_kernel(stub);
  require(threads > 0);
  if (shared_bytes > static_cast<std::size_t>(kernel.dynamic_shared_limit)) return 0;
  return ask(request::CountResidentBlocks{kernel.facts.id, threads, shared_bytes});
}

}  // namespace

Work launch_work(const void* stub, const LaunchShape& shape, void** arguments, bool cooperative) {
  const ProgramKernel& kernel = find_kernel(stub);
  require(arguments != nullptr || kernel.parameters.empty());
  std::string parameters(kernel.facts.parameter_bytes, '\0');
  for (const Span& parameter : kernel.parameters)
    std::memcpy(&parameters[parameter.start], *arguments++, parameter.bytes);
  const request::Launch launch{.kernel = kernel.facts.id,
                               .grid = shape.grid,
                               .block = shape.block,
                               .cooperative = cooperative,
                               .dynamic_shared_bytes = shape.shared_bytes,
                               .dynamic_shared_limit = static_cast<std::uint64_t>(kernel.dynamic_shared_limit),
                               .stack_bytes = context().stack_bytes};
  return [launch, parameters = std::move(parameters)] { run_launch(launch, parameters); };
}

CUDA_API unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t shared_bytes, Stream* stream) {
  pending_shapes().push_back({grid, block, shared_bytes, stream});
  return 0;
}

CUDA_API Error __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* shared_bytes, Stream** stream) {
  if (pending_shapes().empty()) return last_error() = Error::invalid_configuration;
  const LaunchShape shape = pending_shapes().back();
  pending_shapes().pop_back();
  *grid = shape.grid;
  *block = shape.block;
  *shared_bytes = shape.shared_bytes;
  *stream = shape.stream;
  return Error::success;
}

CUDA_API Error __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return Error::success;
}

CUDA_API Error cudaGetKernel(const void** handle, const void* stub) { return answer(handle, stub); }

CUDA_API Error cudaLaunchKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes,
                                Stream* stream) {
  return api([&] { submit(stream, launch_work(stub, {grid, block, shared_bytes}, arguments)); });
}

CUDA_API Error __cudaLaunchKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes,
                                  Stream* stream) {
  return cudaLaunchKernel(stub, grid, block, arguments, shared_bytes, stream);
}

CUDA_API Error cudaLaunchCooperativeKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments,
                                           std::size_t shared_bytes, Stream* stream) {
  return api([&] { submit(stream, launch_work(stub, {grid, block, shared_bytes}, arguments, true)); });
}

CUDA_API Error cudaLaunchKernelExC(const LaunchConfiguration* configuration, const void* stub, void** arguments) {
  return api([&] {
    const LaunchShape& shape = out(configuration).shape;
    bool cooperative = false;
    std::vector<Event*> events;
    // The other attributes are hints, or let kernels overlap.
    for (const auto& [id, value] : std::span(configuration->attributes, configuration->attribute_count)) {
      if (id == LaunchAttribute::cooperative) cooperative = value.flag != 0;
      if (id == LaunchAttribute::programmatic_event || id == LaunchAttribute::completion_event) {
        events.push_back(value.event);
      }
      if (id == LaunchAttribute::cluster_shape && value.shape[0] * value.shape[1] * value.shape[2] > 1) {
        refuse("the program launches thread block clusters, which are not supported");
      }
    }
    submit(shape.stream, launch_work(stub, shape, arguments, cooperative));
    for (Event* event : events) submit(shape.stream, record_work(event));
  });
}

CUDA_API Error cudaFuncGetAttributes(FunctionAttributes* attributes, const void* stub) {
  return api([&] {
    const ProgramKernel& kernel = find_kernel(stub);
    const KernelFacts& facts = kernel.facts;
    out(attributes) = {.shared_bytes = facts.shared_bytes,
                       .constant_bytes = facts.constant_bytes,
                       .local_bytes = facts.local_bytes,
                       .max_threads = facts.max_threads,
                       .registers = facts.registers,
                       .virtual_architecture = facts.virtual_architecture,
                       .architecture = facts.architecture,
                       .dynamic_shared_limit = kernel.dynamic_shared_limit,
                       .preferred_carveout = kernel.preferred_carveout};
  });
}

CUDA_API Error cudaFuncSetAttribute(const void* stub, int attribute, int value) {
  constexpr int kDynamicSharedLimit = 8;
  constexpr int kPreferredCarveout = 9;
  return api([&] {
    ProgramKernel& kernel = find_kernel(stub);
    if (attribute == kDynamicSharedLimit) {
      const int room = device_facts()[Attribute::shared_per_block_opt_in] - static_cast<int>(kernel.facts.shared_bytes);
      require(value >= 0 && value <= room);
      kernel.dynamic_shared_limit = value;
    } else if (attribute == kPreferredCarveout) {
      require(value >= -1 && value <= 100);
      kernel.preferred_carveout = value;
    } else {
      require(attribute > kPreferredCarveout);
      refuse("the program sets a kernel's cluster attributes, and thread block clusters are not supported");
    }
  });
}

CUDA_API Error cudaFuncSetCacheConfig() { return accept(); }
CUDA_API Error cudaFuncSetSharedMemConfig() { return accept(); }

CUDA_API Error cudaFuncGetName(const char** name, const void* stub) {
  return api([&] { out(name) = find_kernel(stub).name.c_str(); });
}

CUDA_API Error cudaFuncGetParamInfo(const void* stub, std::size_t index, std::size_t* offset, std::size_t* bytes) {
  return api([&] {
    const std::vector<Span>& parameters = find_kernel(stub).parameters;
    require(index < parameters.size());
    out(offset) = parameters[index].start;
    if (bytes != nullptr) *bytes = parameters[index].bytes;
  });
}

CUDA_API Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads,
                                                             std::size_t shared_bytes) {
  return api([&] { out(blocks) = resident_blocks(stub, threads, shared_bytes); });
}

CUDA_API Error cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub, int threads,
                                                                      std::size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared_bytes);
}

CUDA_API Error cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* bytes, const void* stub, int blocks,
                                                         int threads) {
  return api([&] {
    require(blocks > 0 && resident_blocks(stub, threads, 0) >= blocks);
    std::size_t fits = 0;
    for (std::size_t step = std::size_t{1} << 30; step != 0; step /= 2) {
      if (resident_blocks(stub, threads, fits + step) >= blocks) fits += step;
    }
    out(bytes) = fits;
  });
}

}  // namespace warpsim::runtime
