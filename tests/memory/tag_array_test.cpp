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

TEST(TagArray, FillsEmptyWaysAndThenReplacesAnyOfTheOldestFew) {
  TagArray tags(1, 16, 6);
  std::list<Address> by_use;
  std::set<std::ptrdiff_t> ages;
  for (Address address = 0; address < 500 * 128; address += 128) {
    tags.find_or_replace(0, address, [&](const CacheLine& line) {
      ASSERT_EQ(by_use.size(), 16);
      ages.insert(std::distance(by_use.begin(), std::find(by_use.begin(), by_use.end(), line.address)));
      by_use.remove(line.address);
    });
    by_use.push_front(address);
  }
  EXPECT_EQ(ages, (std::set<std::ptrdiff_t>{10, 11, 12, 13, 14, 15}));
}

TEST(TagArray, AMarkStaysWithItsLineUntilThatIsUnmarkedOrReplaced) {
  std::mt19937 random(12);
  for (const int ways : {1, 5, 16, 40}) {
    TagArray tags(2, ways);
    std::set<Address> marked;
    for (int access = 0; access < 2000; ++access) {
      const Address address = random() % (2 * ways) * 128;
      tags.find_or_replace(1, address, [&](const CacheLine& line) { marked.erase(line.address); });
      if (random() % 2 == 0) {
        tags.mark_newest(1);
        marked.insert(address);
      } else if (!marked.empty() && random() % 4 == 0) {
        tags.unmark(1, tags.age(1, tags.find(1, marked.extract(marked.begin()).value())));
      }
      std::set<Address> visited;
      tags.visit_marked(1, [&](int way) { visited.insert(tags.line(1, way).address); });
      ASSERT_EQ(visited, marked);
      ASSERT_EQ(tags.count_marked(1), marked.size());
      ASSERT_EQ(tags.count_marked(0), 0);
    }
  }
}

}  // namespace
}  // namespace warpsim
