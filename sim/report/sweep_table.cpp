#include "report/sweep_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "study/figures.h"
#include "support/number_text.h"

namespace warpsim {
namespace {

void add_row(SweepTable& table, std::size_t most_rows, std::vector<std::string> row) {
  if (table.rows.size() == most_rows) {
    ++table.rows_left_out;
    return;
  }
  row.resize(table.headings.size());
  table.rows.push_back(std::move(row));
}

std::vector<std::string> figure_cells(const KernelRow& kernel) {
  const char* status = kStatusNames[static_cast<int>(kernel.status)];
  if (kernel.status != Status::finished && kernel.status != Status::cycle_limit) return {"", "", "", "", "", status};
  const std::string bottleneck = field_text(kernel.field("bottleneck"));
  return {rough_number(kernel.resident_threads),
          rough_number(kernel.number("cycles")),
          rough_number(kernel.number("thread_instructions_per_cycle")),
          rough_number(kernel.number("thread_loads_per_cycle")),
          fmt::format("{:.0f}%", kernel.number("achieved_occupancy_pct")),
          kernel.status == Status::finished ? bottleneck : fmt::format("{} ({})", bottleneck, status)};
}

}  // namespace

SweepTable sweep_table(const SweepResult& sweep, std::size_t most_rows) {
  const bool several = std::any_of(sweep.points.begin(), sweep.points.end(),
                                   [](const PointResult& point) { return point.kernels.size() > 1; });
  SweepTable table{std::string(sweep.study.axes.size(), 'r') + (several ? "l" : "") + "rrrrrl"};
  for (const SweepAxis& axis : sweep.study.axes) table.headings.push_back(axis.key);
  if (several) table.headings.emplace_back("kernel");
  table.headings.insert(table.headings.end(),
                        {"threads/SM", "cycles", "instr/cycle", "loads/cycle", "occupancy", "bottleneck"});
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    for (const KernelRow& kernel : sweep.points[point].kernels) {
      std::vector<std::string> row = sweep.study.values(point);
      if (several) row.push_back(field_text(kernel.field("name")));
      for (std::string& cell : figure_cells(kernel)) row.push_back(std::move(cell));
      add_row(table, most_rows, std::move(row));
    }
  }
  return table;
}

SweepTable knee_table(const SweepResult& sweep, const SweepCurves& curves, std::size_t most_rows) {
  SweepTable table{"llrl", {"with", "knee", "peak instr/cycle", "bottleneck there"}};
  for (const Curve& curve : curves.curves) {
    add_row(table, most_rows,
            {curve.label, knee_sentence(sweep, curves, curve), rough_number(curve.peak().throughput),
             field_text(sweep.points[curve.peak().point].longest().field("bottleneck"))});
  }
  return table;
}

std::string sweep_title(const Study& study) {
  const bool devices_vary =
      std::any_of(study.axes.begin(), study.axes.end(), [](const SweepAxis& axis) { return axis.key == "device"; });
  const std::filesystem::path workload = study.workload.has_filename() ? study.workload : study.workload.parent_path();
  return workload.filename().string() +
         (devices_vary ? "" : " on " + std::filesystem::path(study.device).stem().string());
}

std::vector<std::string> sweep_problems(const SweepResult& sweep) {
  std::vector<std::string> problems;
  for (std::size_t index = 0; index < kStatusNames.size(); ++index) {
    const auto status = static_cast<Status>(index);
    const auto first = std::find_if(sweep.points.begin(), sweep.points.end(),
                                    [&](const PointResult& point) { return point.status() == status; });
    if (status == Status::finished || first == sweep.points.end()) continue;
    problems.push_back(fmt::format("{} at {}, first at {}: {}", kStatusNames[index],
                                   counted(static_cast<std::int64_t>(sweep.count(status)), "point"),
                                   sweep.study.describe(first - sweep.points.begin()), first->kernels.back().message));
  }
  return problems;
}

}  // namespace warpsim
