#pragma once

#include <memory>
#include <vector>

#include "core/dispatcher.h"
#include "core/sm.h"
#include "core/worker_pool.h"
#include "memory/exchange.h"

namespace warpsim {

/// All the SMs running one kernel.
///
/// No reply from L2 or DRAM comes sooner than their shortest latency, so each SM can run for a window of that length
/// on its own. Between windows the requests are served, stores are merged and blocks are handed out, in an order that
/// does not depend on the number of host threads.
class Chip {
 public:
  Chip(const Device& device, Kernel& kernel, const Occupancy& occupancy, const SimulationOptions& options,
       MemoryPartitions& partitions, WorkerPool& pool);

  /// Runs the kernel for at most `limit` cycles and sets the result's status, message and samples.
  void run(Cycle limit, KernelResult& result);

  [[nodiscard]] bool uses_control_bits() const { return setup_.use_control_bits; }
  /// The cycle at which the run ended.
  [[nodiscard]] Cycle end() const { return end_; }
  /// Those that were given a block, in the order of the device's SMs. The others are null.
  [[nodiscard]] const std::vector<std::unique_ptr<Sm>>& sms() const { return sms_; }
  [[nodiscard]] const Dispatcher& dispatcher() const { return dispatcher_; }
  [[nodiscard]] const std::vector<InstructionTables>& tables() const { return tables_; }
  [[nodiscard]] MemoryCounters memory_counters() const;

 private:
  /// Left by the thread that ran an SM, so that the serial part of a window need not touch the SM itself.
  struct WindowNews {
    bool sends = false;
    bool has_vacancies = false;
    bool failed = false;
  };

  Status run_windows(Cycle limit, KernelResult& result);
  void run_window(Cycle start, Cycle end);
  void dispatch(Cycle before);
  void run_sm(int index, Cycle end, int worker);
  void take_vacancies(int index);
  void refill_within_window(Cycle end);
  void end_window(Cycle start, Cycle end);
  void rethrow_first_failure() const;
  [[nodiscard]] Sample sample() const;
  void keep_sample(std::vector<Sample>& samples);

  Kernel& kernel_;
  MemoryPartitions& partitions_;
  WorkerPool& pool_;
  SmSetup setup_;
  Dispatcher dispatcher_;
  std::vector<int> sm_ids_;
  std::vector<std::unique_ptr<Sm>> sms_;
  std::vector<Cycle> next_events_;  ///< By SM.
  std::vector<WindowNews> news_;
  std::vector<int> due_;  ///< The SMs that run in this window.
  std::vector<Exchange::Sender> senders_;
  std::vector<Exchange> exchanges_;
  std::vector<InstructionTables> tables_;  ///< By host thread.
  std::uint64_t blocks_finished_ = 0;
  Cycle window_;
  Cycle end_ = 0;
  Cycle sample_interval_ = 1;
};

}  // namespace warpsim
