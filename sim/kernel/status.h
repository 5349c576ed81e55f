#pragma once

#include <array>
#include <cstdint>

namespace warpsim {

/// How a launch ended.
enum class Status : std::uint8_t { finished, deadlock, cycle_limit, cannot_launch, fault, unsupported, interrupted };
constexpr std::array<const char*, 7> kStatusNames = {"finished", "deadlock",    "cycle_limit", "cannot_launch",
                                                     "fault",    "unsupported", "interrupted"};

}  // namespace warpsim
