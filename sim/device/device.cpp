#include "device/device.h"

#include <algorithm>

namespace warpsim {

std::vector<int> SmSpec::ids() const {
  std::vector<int> present;
  for (int id = 0; static_cast<int>(present.size()) < count; ++id) {
    if (std::find(missing_ids.begin(), missing_ids.end(), id) == missing_ids.end()) present.push_back(id);
  }
  return present;
}

}  // namespace warpsim
