#include "sass/device_printf.h"

#include <gtest/gtest.h>

#include <bit>

namespace warpsim::sass {
namespace {

constexpr Address kText = 0x1000;
constexpr Address kArguments = 0x2000;

/// The string "text" lies at `kText`.
std::string printed(const std::string& format, const std::vector<std::uint32_t>& words) {
  return format_printf(1, kArguments,
                       [&](Address at) -> std::uint8_t {
                         if (at >= kArguments) return words.at((at - kArguments) / 4) >> at % 4 * 8;
                         return at >= kText ? "text"[at - kText] : format[at - 1];
                       })
      .text;
}

TEST(DevicePrintf, AlignsEachArgumentToItsSize) {
  const auto half = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(0.5) >> 32);
  EXPECT_EQ(printed("%d %lld %g", {~0U, 99, 0, 1, 0, half}), "-1 4294967296 0.5");
}

TEST(DevicePrintf, FollowsC) {
  EXPECT_EQ(printed("%hhd %hu %#06x %+.3d", {255, 65537, 10, 7}), "-1 1 0x000a +007");
  EXPECT_EQ(printed("[%-*.*s]", {4, 2, kText, 0}), "[te  ]");
  EXPECT_EQ(printed("%s %p", {0, 0, 16, 0}), "(null) 0x10");
}

TEST(DevicePrintf, LeavesUnknownConversionsAsTheyStand) { EXPECT_EQ(printed("100%% %n %5y %", {}), "100% %n %5y %"); }

}  // namespace
}  // namespace warpsim::sass
