#include "report/explain_report.h"
#include "report/json_document.h"
#include "report/reports.h"
#include "report/sweep_report.h"
#include "support/quantity.h"

namespace warpsim {
namespace {

OrderedJson varied_value(const SweepAxis& axis, const std::string& value) {
  if (axis.key == "device") return value;
  if (const auto whole = try_parse_integer(value)) return *whole;
  if (const auto number = try_parse_number(value)) return *number;
  return value;
}

OrderedJson varied_values(const Study& study, std::size_t point) {
  OrderedJson values;
  const std::vector<std::string> texts = study.values(point);
  for (std::size_t axis = 0; axis < texts.size(); ++axis) {
    values[study.axes[axis].key] = varied_value(study.axes[axis], texts[axis]);
  }
  return values;
}

OrderedJson kernel_row_json(const KernelRow& kernel) {
  OrderedJson entry = {{"status", name_of(kernel.status)}};
  if (!kernel.message.empty()) entry["message"] = kernel.message;
  for (const Field& field : scalar_fields()) {
    std::visit([&](const auto& value) { entry[std::string(field.name)] = value; }, kernel.field(field.name));
  }
  for (int reason = 0; reason < kStallCount; ++reason) entry["stalls"][kStallNames[reason]] = kernel.stalls[reason];
  return entry;
}

OrderedJson littles_law_json(const LittlesLaw& law) {
  return {{"latency_cycles", law.latency},          {"idle_latency_cycles", law.idle_latency},
          {"bytes_per_cycle", law.bytes_per_cycle}, {"peak_bytes_per_cycle", law.peak_bytes_per_cycle},
          {"bytes_in_flight", law.bytes_in_flight}, {"bytes_needed", law.bytes_needed}};
}

OrderedJson change_json(const RankedChange& change) {
  return {{"name", change.name},
          {"audience", name_of(change.audience)},
          {"description", change.description},
          {"speedup", change.speedup},
          {"relieves_bottleneck", change.relieves_bottleneck},
          {"next_bottleneck", name_of(change.next_bottleneck)},
          {"options", change.options}};
}

}  // namespace

std::string sweep_json(const SweepResult& sweep) {
  OrderedJson report = {{"format", kJsonFormat}, {"knees", OrderedJson::array()}};
  const SweepCurves curves = sweep_curves(sweep);
  for (const Curve& curve : curves.curves) {
    report["knees"].push_back({{"along", sweep.study.axes[curves.axis].key},
                               {"at", varied_values(sweep.study, curve.knee().point)},
                               {"peak_at", varied_values(sweep.study, curve.peak().point)},
                               {"peak_thread_instructions_per_cycle", curve.peak().throughput}});
  }
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    OrderedJson& point = report["points"].emplace_back();
    point["values"] = varied_values(sweep.study, index);
    point["status"] = name_of(sweep.points[index].status());
    for (const KernelRow& kernel : sweep.points[index].kernels) point["kernels"].push_back(kernel_row_json(kernel));
  }
  return json_document(report);
}

std::string explanation_json(const Explanation& explanation) {
  std::string run = json_report(explanation.result);
  if (!explanation.diagnosis) return run;
  const Diagnosis& diagnosis = *explanation.diagnosis;
  const ThreadNeeds& threads = explanation.threads;
  OrderedJson report = OrderedJson::parse(run);
  report["explained_kernel"] = &longest_kernel(explanation.result) - explanation.result.kernels.data();
  report["bottleneck"] = name_of(diagnosis.bottleneck);
  report["summary"] = diagnosis.summary;
  report["littles_law"] = diagnosis.littles_law ? littles_law_json(*diagnosis.littles_law) : OrderedJson();
  report["resident_threads"] = threads.resident;
  report["threads_for_90_pct"] = threads.for_90_pct;
  report["contexts_to_hide_latency"] =
      threads.contexts_to_hide_latency ? OrderedJson(*threads.contexts_to_hide_latency) : OrderedJson();
  for (const CurvePoint& point : threads.curve.points) {
    report["curve"].push_back(
        {{"resident_threads", point.resident_threads}, {"thread_instructions_per_cycle", point.throughput}});
  }
  report["changes"] = OrderedJson::array();
  for (const RankedChange& change : explanation.changes) report["changes"].push_back(change_json(change));
  return json_document(report);
}

}  // namespace warpsim
