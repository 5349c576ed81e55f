#include "fuzz/readers.h"

#include <fstream>
#include <map>
#include <stdexcept>

#include "binary/disassembly.h"
#include "binary/elf_file.h"
#include "binary/fatbin.h"
#include "core/simulator.h"
#include "device/load.h"
#include "sass/module.h"
#include "study/measurements.h"
#include "study/study.h"
#include "support/cache.h"
#include "support/files.h"
#include "trace/accel_sim.h"
#include "trace/recording.h"
#include "trace/yaml_trace.h"
#include "workload/cuda_launch_npy.h"

namespace warpsim::fuzz {
namespace {

constexpr const char* kOrigin = "input";

SimulationOptions briefly() { return {.max_cycles = 400}; }

/// Has every pipe and cache, and is quick to set up and to get somewhere on.
const Device& small_device() {
  static const Device device = parse_device(R"(
extends: h100
sm: {count: 2, max_warps: 8, instruction_cache: {size: 0}, constant_cache: {size: 0}}
shared: {size: 16 KiB}
l1: {size: 20 KiB, latency: 4}
l2: {size: 8 KiB, slices: 2, latency: 10, latency_spread: 2, far_latency: 4}
dram: {latency: 30, partitions: 2, banks: 2, refresh_interval: 0}
launch: {overhead: 0, refill_latency: 4}
)",
                                            "small.yaml");
  return device;
}

/// For the readers that take only a path.
std::filesystem::path as_file(std::string_view bytes, const char* name) {
  static const ScratchFolder folder;
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return folder / name;
}

void run_yaml(std::string_view text, const Device& device) {
  simulate(device, *load_yaml_trace(parse_yaml(text, kOrigin), device), briefly());
}

void read_expression(std::string_view bytes) {
  const std::string expression = decode_text(bytes, {kOrigin});
  run_yaml(
      "params: {n: 7}\ngrid: 1\nblock: [5, 8]\narrays: {x: {type: f32, count: 1 << 30}}\n"
      "program:\n- repeat: 3\n  as: i\n  do:\n  - " +
          yaml_scalar("load x[" + expression + "]"),
      small_device());
}

void read_device(std::string_view bytes) {
  const std::string printed = device_to_yaml(parse_device(decode_text(bytes, {kOrigin}), kOrigin));
  try {
    parse_device(printed, kOrigin);
  } catch (const InputError& error) {
    throw std::logic_error(std::string("a printed device does not load: ") + error.what());
  }
}

void read_listing(std::string_view bytes) {
  sass::DeviceMemory memory;
  sass::Module module(binary::read_disassembly(decode_text(bytes, {kOrigin}), kOrigin), memory);
  if (module.cubin().kernels.empty()) return;
  const binary::KernelInfo& info = module.cubin().kernels.front();
  sass::LaunchRequest request{.kernel = info.name, .block = {40}};
  // Every argument is the address of one buffer, which also serves as a large count.
  const Address buffer = memory.allocate(4096) + 256;
  request.arguments.resize(info.parameter_bytes);
  for (std::size_t i = 0; i < request.arguments.size(); ++i)
    request.arguments[i] = static_cast<std::byte>(buffer >> i % 8 * 8);
  Simulator(small_device(), briefly()).run(*module.make_kernel(std::move(request), small_device()));
}

void read_array(std::string_view bytes) {
  const NpyArray array = read_npy(bytes, kOrigin);
  if (array.count() > 0) static_cast<void>(array.at(array.count() - 1));
}

using Reader = void (*)(std::string_view);

const std::map<std::string_view, Reader>& readers() {
  static const std::map<std::string_view, Reader> table = {
      {"expression", read_expression},
      {"trace", [](std::string_view bytes) { run_yaml(decode_text(bytes, {kOrigin}), small_device()); }},
      {"device", read_device},
      {"study", [](std::string_view bytes) { read_study(as_file(bytes, "study.yaml")); }},
      {"recording",
       [](std::string_view bytes) {
         simulate(small_device(), *open_recording(as_file(bytes, "recording"), small_device()), briefly());
       }},
      {"accel_sim",
       [](std::string_view bytes) {
         simulate(small_device(), *open_accel_sim_trace(as_file(bytes, "kernel-1.traceg")), briefly());
       }},
      {"cubin", [](std::string_view bytes) { binary::read_elf(bytes, kOrigin); }},
      {"fatbin", [](std::string_view bytes) { binary::read_fatbin(bytes, kOrigin); }},
      {"listing", read_listing},
      {"npy", read_array},
      {"measurements", [](std::string_view bytes) { parse_measurements(decode_text(bytes, {kOrigin}), kOrigin); }}};
  return table;
}

}  // namespace

std::vector<std::string> reader_names() {
  std::vector<std::string> names;
  for (const auto& [name, reader] : readers()) names.emplace_back(name);
  return names;
}

std::string feed_reader(std::string_view name, std::string_view bytes) {
  static_cast<void>(small_device());  // so that a fault in it is not taken for a refusal of the input
  try {
    readers().at(name)(bytes);
  } catch (const InputError& error) {
    return error.what();
  } catch (const Unsupported& error) {
    return error.what();
  }
  return {};
}

}  // namespace warpsim::fuzz
