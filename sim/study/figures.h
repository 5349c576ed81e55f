// Small figures derived from a result, and the way that sentences spell numbers.
#pragma once

#include <array>
#include <string>

#include "core/result.h"
#include "study/fields.h"
#include "support/number_text.h"

namespace warpsim {

/// 0 if there is nothing to divide by.
constexpr double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The kernel's cycles after the launch overhead.
constexpr double running_cycles(const KernelResult& kernel) { return kernel.cycles - kernel.launch_cycles; }
/// The mean cycles for which a warp was resident.
double warp_lifetime(const KernelResult& kernel);
/// The share of shared-memory passes that bank conflicts added.
double conflict_share(const KernelResult& kernel);
/// Bytes that global loads and stores asked for, over the bytes that they moved. At most 1.
double coalescing_efficiency(const KernelResult& kernel);

/// Warp cycles per issued instruction, for every reason.
std::array<double, kStallCount> stalls_per_issue(const KernelResult& kernel);

/// Three significant digits, or all of the whole part: "0.0268", "1.71", "28,800".
std::string rough_number(double value);
/// The same for a number, and text as it is.
std::string rough_text(const FieldValue& value);

}  // namespace warpsim
