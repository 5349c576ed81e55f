// Streams and graphs. Work runs as soon as it is submitted, in the order of the program's calls, which is an order
// that every stream and event allows. Only a stream that is being captured holds work back.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "runtime/cudart/connection.h"

namespace warpsim::runtime {

/// May throw Failure.
using Work = std::function<void()>;

/// The live objects of one type. Their addresses are the program's handles.
template <class T>
class Handles {
 public:
  T* create(T value = {}) {
    auto object = std::make_unique<T>(std::move(value));
    T* handle = object.get();
    objects_[handle] = std::move(object);
    return handle;
  }

  T& at(const T* handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), Error::invalid_handle);
    return *found->second;
  }

  void destroy(const T* handle) { require(objects_.erase(handle) != 0, Error::invalid_handle); }

  template <class Visit>
  void for_each(Visit visit) {
    for (auto& entry : objects_) visit(*entry.second);
  }

 private:
  std::map<const T*, std::unique_ptr<T>> objects_;
};

template <class T>
Handles<T>& handles() {
  return immortal<Handles<T>>();
}

/// A node can only depend on earlier ones, so running them in order is always right.
struct Graph {
  struct Node {
    std::uintptr_t id;  ///< The program's handle, which copies of the graph keep.
    Work work;
  };

  std::vector<Node> nodes;

  std::uintptr_t add(Work work);
  void run() const;
};

struct Stream {
  unsigned flags = 0;
  int priority = 0;
  Graph* capture = nullptr;
};

struct Event {
  unsigned flags = 0;
  bool recorded = false;
  double nanoseconds = 0;
  Graph* capture = nullptr;  ///< A stream that waits for the event joins this capture.
};

/// Understands the handles of the default streams.
Stream& resolve(Stream* handle);
void submit(Stream* stream, Work work);
Work record_work(Event* event);

}  // namespace warpsim::runtime
