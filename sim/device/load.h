// Devices from presets and files. All of it is safe to call from several threads, and throws InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/device.h"
#include "support/error.h"

namespace warpsim {

constexpr const char* kDefaultDevice = "h100";
constexpr int kMaxContexts = 1 << 20;

/// One key's new value, written as in a device file.
struct DeviceSetting {
  std::string key;
  std::string value;
  Location where{"--set"};
};

/// Splits "PATH=VALUE".
DeviceSetting parse_device_setting(std::string_view text, const Location& where = {"--set"});

/// `contexts` scales the device as its file has it, and `settings` then have the last word, later over earlier.
struct DeviceOverrides {
  std::vector<DeviceSetting> settings;
  std::optional<int> contexts;
  std::optional<int> resident_threads;
};

/// A preset, or else a file. The result has passed validation.
Device load_device(const std::string& name_or_file, const DeviceOverrides& overrides = {});
/// The same from text. `extends` may name presets, and files relative to `file`.
Device parse_device(std::string_view yaml, const std::string& file, const DeviceOverrides& overrides = {});
/// A changed copy, validated again.
Device with_overrides(Device device, const DeviceOverrides& overrides);

/// By compute capability, then by name.
std::vector<std::string> preset_names();

/// Every key with its value and meaning, as a file that loads to an equal device.
std::string device_to_yaml(const Device& device);
/// The paths of all keys, such as "sm.load_store.lanes".
std::vector<std::string> device_key_paths();
/// One key's value as a file would have it.
std::string device_value(const Device& device, std::string_view key);

}  // namespace warpsim
