// What a study keeps of one simulation.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/result.h"
#include "study/fields.h"

namespace warpsim {

struct KernelRow {
  Status status = Status::interrupted;
  std::string message;
  std::vector<FieldValue> fields;            ///< One for each of `scalar_fields()`.
  std::array<double, kStallCount> stalls{};  ///< Warp cycles per issue.
  int resident_threads = 0;                  ///< The most that an SM held.
  std::string busiest_resource;              ///< Its label.
  double busiest_share = 0;                  ///< Of its peak, after the launch overhead.

  [[nodiscard]] const FieldValue& field(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const { return field_number(field(name)); }
};

struct PointResult {
  std::vector<KernelRow> kernels;  ///< Never empty: a point that did not start has one row, which says why.
  bool loaded = false;             ///< The workload could be opened with this point's values.

  [[nodiscard]] Status status() const { return kernels.back().status; }
  /// Its rates mean something.
  [[nodiscard]] bool ran() const { return status() == Status::finished || status() == Status::cycle_limit; }
  [[nodiscard]] const KernelRow& longest() const;
  /// Over all kernels: thread instructions per cycle, and the same if each kernel's busiest resource never idled.
  [[nodiscard]] double throughput() const;
  [[nodiscard]] double throughput_bound() const;
};

PointResult point_result(const Result& result);
PointResult unstarted_point(Status status, const std::string& message);

}  // namespace warpsim
