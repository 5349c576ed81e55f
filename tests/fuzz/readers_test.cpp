// Keeps the fuzzer's harness working, and gives each text reader a quick seeded dose of damage.
#include "fuzz/readers.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "support/files.h"

namespace warpsim::fuzz {
namespace {

TEST(Fuzz, EveryReaderRefusesNoiseWithAMessage) {
  for (const std::string& reader : reader_names()) EXPECT_NE(feed_reader(reader, "]]\x01 noise"), "") << reader;
}

TEST(Fuzz, RealInputIsAcceptedAndDamagedCopiesAreHandled) {
  const std::map<std::string, std::string> samples = {
      {"expression", "select(tid.x < 3, hash(gid, i) % n, lane << 2)"},
      {"trace", read_text_file(data_folder("traces") / "saxpy.yaml")},
      {"device", read_text_file(data_folder("configs") / "textbook.yaml")},
      {"listing", read_text_file(data_folder("traces") / "cuda" / "saxpy.sass")}};
  std::mt19937 random(1);
  for (const auto& [reader, sample] : samples) {
    EXPECT_EQ(feed_reader(reader, sample), "") << reader;
    for (int i = 0; i < 100; ++i) {
      std::string damaged = sample;
      const std::size_t position = random() % sample.size();
      damaged[position] = sample[random() % sample.size()];
      if (i % 4 == 0) damaged.resize(position);
      EXPECT_NO_THROW(feed_reader(reader, damaged)) << damaged;
    }
  }
}

}  // namespace
}  // namespace warpsim::fuzz
