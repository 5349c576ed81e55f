#include "support/quantity.h"

#include <gmock/gmock.h>

#include <random>

#include "support/basics.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpsim {
namespace {

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const char* text : {"1024", "1_024", " +1024 ", "0x400", "0b100_0000_0000", "01024", "1024.0", "1.024E+3"}) {
    EXPECT_EQ(try_parse_integer(text), 1024) << text;
  }
  for (const char* text :
       {"", "1,024", "1.5", "1 024", "_1", "0x", "0x-1", "nan", "inf", "12abc", "9223372036854775808"}) {
    EXPECT_EQ(try_parse_integer(text), std::nullopt) << text;
  }
}

TEST(Quantities, StorageIsBinaryAndBandwidthDecimal) {
  for (const char* text : {"48KB", "48 KiB", "48 kb", "48K", "49152", "49_152 B", "48\xc2\xa0KiB", "0xc000"}) {
    EXPECT_EQ(parse_bytes(text, {}), 49152) << text;
  }
  EXPECT_EQ(parse_quantity("14.4 GB/s", Unit::bytes_per_second, {}), 14.4e9);
  EXPECT_EQ(parse_quantity("1 GiB/s", Unit::bytes_per_second, {}), 1 << 30);
  EXPECT_EQ(parse_quantity("Unlimited", Unit::bytes_per_second, {}), kUnlimited);
  EXPECT_EQ(parse_quantity("1.5GHz", Unit::hertz, {}), 1.5e9);
  EXPECT_DOUBLE_EQ(parse_quantity("90%", Unit::share, {}), 0.9);
  EXPECT_DOUBLE_EQ(parse_quantity("45 ns", Unit::cycles, {}, 2e9), 90);
  EXPECT_DOUBLE_EQ(parse_quantity("64 GB/s", Unit::bytes_per_cycle, {}, 2e9), 32);
}

TEST(Quantities, WhatIsAmbiguousOrWrongIsRefused) {
  const auto refusal = [](const char* text, Unit unit) {
    return input_error([&] { parse_quantity(text, unit, {"f", 3}); });
  };
  EXPECT_THAT(refusal("48 MHz", Unit::bytes), testing::HasSubstr("f:3: '48 MHz' has the wrong unit; use TiB"));
  EXPECT_THAT(refusal("900", Unit::bytes_per_second), testing::HasSubstr("needs a unit"));
  EXPECT_THAT(refusal("100 Gb/s", Unit::bytes_per_second), testing::HasSubstr("bits per second"));
  EXPECT_THAT(refusal("14,4 GB/s", Unit::bytes_per_second), testing::HasSubstr("thousands or decimals"));
  EXPECT_THAT(refusal("4 KiB", Unit::none), testing::HasSubstr("takes no unit"));
}

TEST(Quantities, PrintedValuesReadBackExactly) {
  EXPECT_EQ(format_quantity(49152, Unit::bytes), "48 KiB");
  EXPECT_EQ(format_quantity(14.4e9, Unit::bytes_per_second), "14.4 GB/s");
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto unit = static_cast<Unit>(i % 7);
    const double value = static_cast<double>(random() >> (20 + i % 40)) / (unit == Unit::bytes ? 1 : 7) + 1;
    EXPECT_EQ(parse_quantity(format_quantity(value, unit), unit, {}), value);
  }
}

TEST(Suggestions, NameTheNearestOrListTheChoices) {
  const std::vector<std::string> names = {"latency", "lanes", "bandwidth"};
  EXPECT_EQ(suggest_name("latnecy", names), "did you mean 'latency'?");
  EXPECT_EQ(suggest_name("BAND", names), "did you mean 'bandwidth'?");
  EXPECT_EQ(suggest_name("colour", names), "choose from latency, lanes, bandwidth");
}

}  // namespace
}  // namespace warpsim
