#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"

namespace warpsim::cli {
namespace {

std::string preset_table(const DeviceOverrides& overrides) {
  TextTable table("lrrrrl", {"name", "capability", "SMs", "threads/SM", "DRAM", "description"});
  for (const std::string& name : preset_names()) {
    const Device device = load_device(name, overrides);
    table.add({name, fmt::format("{}.{}", device.compute_capability / 10, device.compute_capability % 10),
               std::to_string(device.sm.count), grouped_digits(device.sm.max_threads),
               bandwidth_text(device.dram.bandwidth), printable(device.description, 80)});
  }
  return table.render(terminal_style(STDOUT_FILENO), 0) +
         "\n'warpsim devices NAME' prints every key, and under 'evidence' what the figures rest on.\n";
}

int show_devices(const Arguments& arguments) {
  const DeviceOverrides overrides = read_device_overrides(arguments);
  if (arguments.has("device") && !arguments.operands.empty()) {
    throw InputError({"--device"}, "names a second device", "give only one");
  }
  const auto name = arguments.operands.empty() ? arguments.text("device") : arguments.operands.front();
  std::cout << (name ? device_to_yaml(load_device(*name, overrides)) : preset_table(overrides));
  return kExitDone;
}

}  // namespace

Command devices_command() {
  return {
      .name = "devices",
      .summary = "List the presets, or print one device fully resolved",
      .operands = {"[NAME|FILE]"},
      .description =
          "Without a name, list the presets. With one, print every key with its value and meaning, as a device file "
          "that you can save, edit and pass to --device.",
      .options = device_options(),
      .examples = {{"devices", "Which GPUs are there?"},
                   {"devices gtx480 --set sm.count=30 > big-fermi.yaml", "Start a device file of your own"}},
      .run = show_devices,
  };
}

}  // namespace warpsim::cli
