// Keeps the fuzzer's harness and seeds working, and gives the readers a quick seeded dose of damage.
#include "fuzz/readers.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "support/files.h"

namespace warpsim::fuzz {
namespace {

std::multimap<std::string, std::string> samples_by_reader() {
  std::multimap<std::string, std::string> samples = {
      {"device", read_text_file(data_folder("configs") / "textbook.yaml")},
      {"listing", read_text_file(data_folder("traces") / "cuda" / "saxpy.sass")}};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(WARPSIM_SOURCE_DIR "/tests/fuzz/seeds")) {
    if (entry.is_regular_file()) samples.emplace(entry.path().parent_path().filename(), read_text_file(entry));
  }
  return samples;
}

TEST(Fuzz, EveryReaderRefusesNoiseWithAMessage) {
  for (const std::string& reader : reader_names()) EXPECT_NE(feed_reader(reader, "]]\x01 noise"), "") << reader;
}

TEST(Fuzz, RealInputIsAcceptedAndDamagedCopiesAreHandled) {
  for (const auto& [reader, sample] : samples_by_reader()) {
    EXPECT_EQ(feed_reader(reader, sample), "") << sample;
    std::mt19937 random(1);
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
