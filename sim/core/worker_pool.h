#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace warpsim {

/// Runs loops of some tens of microseconds on a fixed set of threads, the caller's among them.
///
/// Each worker starts on the same part of every loop, which keeps an SM's state in one core's cache, and then helps
/// with the others' parts. It uses plain atomics so that ThreadSanitizer can follow it.
class WorkerPool {
 public:
  using Body = std::function<void(std::size_t item, int worker)>;

  explicit WorkerPool(int workers);
  ~WorkerPool();

  [[nodiscard]] int size() const { return static_cast<int>(parts_.size()); }
  /// Returns when `body`, which must not throw, has run for every item below `items`.
  void for_each(std::size_t items, const Body& body);

 private:
  struct alignas(64) Part {
    std::atomic<std::uint64_t> range{0};  ///< Its untaken items: the first in the low half, the end in the high one.
  };

  void serve(int worker);
  void work(int worker);

  std::vector<Part> parts_;
  const Body* body_ = nullptr;
  alignas(64) std::atomic<std::uint32_t> round_{0};
  alignas(64) std::atomic<std::uint32_t> unfinished_{0};
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> threads_;
};

}  // namespace warpsim
