#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/dispatcher.h"
#include "core/sm.h"

namespace warpsim {

/// If no resident warp can ever make progress: who waits, for what, and which block cannot start.
std::optional<std::string> explain_deadlock(const std::vector<std::unique_ptr<Sm>>& sms, const Dispatcher& dispatcher,
                                            const Kernel& kernel);

}  // namespace warpsim
