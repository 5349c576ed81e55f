#include "memory/tag_array.h"

#include <gtest/gtest.h>

#include <list>
#include <random>
#include <set>

namespace warpsim {
namespace {

TEST(TagArray, EvictsLikeAListInOrderOfUse) {
  std::mt19937 random(11);
  for (const int ways : {1, 3, 8, 16, 21, TagArray::kMaxWays}) {
    TagArray tags(3, ways);
    std::list<Address> by_use;
    for (int access = 0; access < 3000; ++access) {
      const Address address = random() % (2 * ways) * 128;
      const bool present = std::erase(by_use, address) > 0;
      ASSERT_EQ(tags.find(1, address) != TagArray::kAbsent, present);
      by_use.push_front(address);
      std::vector<Address> expected;
      if (static_cast<int>(by_use.size()) > ways) {
        expected.push_back(by_use.back());
        by_use.pop_back();
      }
      std::vector<Address> evicted;
      tags.find_or_replace(1, address, [&](const CacheLine& line) { evicted.push_back(line.address); });
      ASSERT_EQ(evicted, expected);
    }
    tags.clear();
    EXPECT_EQ(tags.find(1, by_use.front()), TagArray::kAbsent);
  }
}

TEST(Scatter, GivesEachBucketOneOfEveryAlignedRun) {
  for (const std::uint64_t buckets : {1, 7, 80}) {
    std::set<std::uint64_t> used;
    for (std::uint64_t index = 5 * buckets; index < 6 * buckets; ++index) used.insert(scatter(index, buckets));
    EXPECT_EQ(used.size(), buckets);
    EXPECT_EQ(*used.rbegin(), buckets - 1);
  }
}

}  // namespace
}  // namespace warpsim
