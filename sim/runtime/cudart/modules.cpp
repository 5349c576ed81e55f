#include "runtime/cudart/modules.h"

#include <map>
#include <optional>

#include "runtime/cudart/memory.h"

namespace warpsim::runtime {

struct ProgramModule {
  struct ManagedVariable {
    void** host_pointer;
    std::string name;
  };

  const char* fatbin = nullptr;
  std::optional<std::uint32_t> id;
  std::vector<ManagedVariable> managed;
  bool managed_are_mapped = false;
};

namespace {

/// What nvcc passes to __cudaRegisterFatBinary.
struct FatbinWrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* fatbin;
};

struct ProgramVariable {
  ProgramModule* module = nullptr;
  std::string name;
  Span span;
};

struct Registry {
  std::map<const void*, ProgramKernel> kernels;
  std::map<const void*, ProgramVariable> variables;
};

/// Registration happens outside any call that could report an error.
template <class Change>
void change_registry(Change change) {
  const std::scoped_lock lock(context().mutex);
  change(immortal<Registry>());
}

std::uint32_t loaded(ProgramModule& module) {
  if (!module.id) {
    std::uint16_t header_bytes = 0;
    std::uint64_t entry_bytes = 0;
    std::memcpy(&header_bytes, module.fatbin + 6, sizeof(header_bytes));
    std::memcpy(&entry_bytes, module.fatbin + 8, sizeof(entry_bytes));
    module.id = ask(request::LoadModule(), std::string_view(module.fatbin, header_bytes + entry_bytes));
  }
  return *module.id;
}

Span look_up_variable(ProgramModule& module, const std::string& name) {
  const Span span = ask(request::FindVariable{loaded(module)}, name);
  require(span.start != 0, Error::invalid_symbol);
  return span;
}

}  // namespace

ProgramKernel& find_kernel(const void* stub) {
  auto& kernels = immortal<Registry>().kernels;
  const auto found = kernels.find(stub);
  require(found != kernels.end(), Error::invalid_function);
  ProgramKernel& kernel = found->second;
  if (kernel.facts.found) return kernel;

  kernel.facts = ask(request::FindKernel{loaded(*kernel.module)}, kernel.name);
  kernel.parameters.resize(kernel.facts.parameter_count);
  for (Span& parameter : kernel.parameters) parameter = channel().receive<Span>();
  require(kernel.facts.found, Error::invalid_function);
  const int room = device_facts()[Attribute::shared_per_block] - static_cast<int>(kernel.facts.shared_bytes);
  kernel.dynamic_shared_limit = std::max(room, 0);
  return kernel;
}

Span find_variable(const void* symbol) {
  const Region* region = memory().find(address_of(symbol));
  if (region != nullptr && region->kind == MemoryKind::managed_variable) return region->span;
  auto& variables = immortal<Registry>().variables;
  const auto found = variables.find(symbol);
  require(found != variables.end(), Error::invalid_symbol);
  ProgramVariable& variable = found->second;
  if (variable.span.start == 0) {
    variable.span = look_up_variable(*variable.module, variable.name);
    memory().add_variable(variable.span);
  }
  return variable.span;
}

void unload_modules() {
  // The program keeps its pointers to managed variables, so their modules have to stay.
  const auto unload = [](ProgramModule& module) {
    if (!module.managed_are_mapped) module.id.reset();
  };
  for (auto& [stub, kernel] : immortal<Registry>().kernels) {
    unload(*kernel.module);
    kernel.facts = {};
  }
  for (auto& [symbol, variable] : immortal<Registry>().variables) {
    unload(*variable.module);
    variable.span = {};
  }
}

CUDA_API ProgramModule* __cudaRegisterFatBinary(const FatbinWrapper* wrapper) {
  return new ProgramModule{wrapper->fatbin};
}

CUDA_API void __cudaRegisterFatBinaryEnd() {}

CUDA_API void __cudaUnregisterFatBinary(ProgramModule* module) {
  change_registry([&](Registry& registry) {
    context().flush_output();
    const auto belongs = [&](const auto& entry) { return entry.second.module == module; };
    std::erase_if(registry.kernels, belongs);
    std::erase_if(registry.variables, belongs);
  });
  delete module;
}

CUDA_API void __cudaRegisterFunction(ProgramModule* module, const void* stub, const char* /*device_function*/,
                                     const char* name) {
  change_registry([&](Registry& registry) { registry.kernels.try_emplace(stub, ProgramKernel{module, name}); });
}

CUDA_API void __cudaRegisterVar(ProgramModule* module, const void* symbol, const char* /*device_address*/,
                                const char* name) {
  change_registry([&](Registry& registry) { registry.variables.try_emplace(symbol, ProgramVariable{module, name}); });
}

CUDA_API void __cudaRegisterManagedVar(ProgramModule* module, void** host_pointer, const char* /*device_address*/,
                                       const char* name) {
  module->managed.push_back({host_pointer, name});
}

/// Called before the host first touches a managed variable.
CUDA_API bool __cudaInitModule(ProgramModule* module) {
  const Error error = api([&] {
    if (module->managed_are_mapped) return;
    for (const auto& variable : module->managed) {
      const Span span = look_up_variable(*module, variable.name);
      memory().add_managed_variable(span);
      *variable.host_pointer = pointer_to(span.start);
    }
    module->managed_are_mapped = true;
  });
  return error == Error::success;
}

CUDA_API Error cudaGetSymbolAddress(void** result, const void* symbol) {
  return api([&] { out(result) = pointer_to(find_variable(symbol).start); });
}

CUDA_API Error cudaGetSymbolSize(std::size_t* result, const void* symbol) {
  return api([&] { out(result) = find_variable(symbol).bytes; });
}

}  // namespace warpsim::runtime
