#include "core/scheduler_policy.h"

#include <map>
#include <vector>

#include "core/group_turns.h"
#include "device/keys.h"
#include "support/error.h"
#include "support/text.h"

namespace warpsim {
namespace {

int next_in_turn(const ReadyWarps& ready, int from) {
  const int later = ready.first_from(from);
  return later != ReadyWarps::kNone ? later : ready.oldest();
}

struct LooseRoundRobin final : SchedulerPolicy {
  int pick(const ReadyWarps& ready, int last) override { return next_in_turn(ready, last + 1); }
};

struct GreedyThenOldest final : SchedulerPolicy {
  [[nodiscard]] bool is_greedy() const override { return true; }
  int pick(const ReadyWarps& ready, int /*last*/) override { return ready.oldest(); }
};

struct GreedyThenYoungest final : SchedulerPolicy {
  [[nodiscard]] bool is_greedy() const override { return true; }
  int pick(const ReadyWarps& ready, int /*last*/) override { return ready.youngest(); }
};

/// Takes turns within a group of warps, and moves to the next group only when none of them is ready. The groups then
/// reach their long waits at different times.
class TwoLevel final : public SchedulerPolicy {
 public:
  explicit TwoLevel(int group_size) : group_size_(group_size) {}

  [[nodiscard]] bool needs_dense_ranks() const override { return true; }
  int pick(const ReadyWarps& ready, int last) override {
    const int group_start = last < 0 ? 0 : last - last % group_size_;
    for (const int from : {last + 1, group_start}) {
      const int rank = ready.first_from(from);
      if (rank != ReadyWarps::kNone && rank < group_start + group_size_) return rank;
    }
    return next_in_turn(ready, group_start + group_size_);
  }

 private:
  int group_size_;
};

std::map<std::string, SchedulerPolicyFactory>& policy_factories() {
  static std::map<std::string, SchedulerPolicyFactory> factories = {
      {"loose_round_robin", [](const SmSpec&) { return std::make_unique<LooseRoundRobin>(); }},
      {"greedy_then_oldest", [](const SmSpec&) { return std::make_unique<GreedyThenOldest>(); }},
      {"greedy_then_youngest", [](const SmSpec&) { return std::make_unique<GreedyThenYoungest>(); }},
      {"greedy_then_round_robin", [](const SmSpec& sm) { return std::make_unique<GroupTurns>(sm); }},
      {"two_level", [](const SmSpec& sm) { return std::make_unique<TwoLevel>(sm.active_warps); }},
  };
  return factories;
}

}  // namespace

void register_scheduler_policy(const std::string& name, SchedulerPolicyFactory factory) {
  allow_scheduler_name(name);
  policy_factories()[name] = std::move(factory);
}

std::unique_ptr<SchedulerPolicy> make_scheduler_policy(const SmSpec& sm) {
  const auto found = policy_factories().find(sm.scheduler);
  if (found != policy_factories().end()) return found->second(sm);
  std::vector<std::string> names;
  for (const auto& entry : policy_factories()) names.push_back(entry.first);
  throw InputError({"sm.scheduler"}, "there is no scheduler " + in_quotes(sm.scheduler),
                   suggest_name(sm.scheduler, names));
}

}  // namespace warpsim
