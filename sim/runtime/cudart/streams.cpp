#include "runtime/cudart/streams.h"

#include <algorithm>

namespace warpsim::runtime {
namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;
constexpr unsigned kEventDisableTiming = 2;

}  // namespace

Stream& resolve(Stream* handle) {
  constexpr std::uintptr_t kPerThreadStream = 2;  // after null and cudaStreamLegacy
  return reinterpret_cast<std::uintptr_t>(handle) <= kPerThreadStream ? immortal<Stream>()
                                                                      : handles<Stream>().at(handle);
}

void submit(Stream* stream, Work work) {
  if (Graph* capture = resolve(stream).capture) {
    capture->add(std::move(work));
  } else {
    work();
  }
}

Work record_work(Event* event) {
  return [event] {
    Event& state = handles<Event>().at(event);
    state.recorded = true;
    state.nanoseconds = context().nanoseconds;
  };
}

CUDA_API Error cudaStreamCreateWithPriority(Stream** result, unsigned flags, int priority) {
  return api([&] {
    out(result) = handles<Stream>().create({flags, std::clamp(priority, kGreatestPriority, kLeastPriority)});
  });
}

CUDA_API Error cudaStreamCreateWithFlags(Stream** result, unsigned flags) {
  return cudaStreamCreateWithPriority(result, flags, kLeastPriority);
}

CUDA_API Error cudaStreamCreate(Stream** result) { return cudaStreamCreateWithFlags(result, 0); }

CUDA_API Error cudaStreamDestroy(Stream* stream) {
  return api([&] { handles<Stream>().destroy(stream); });
}

CUDA_API Error cudaStreamSynchronize(Stream* stream) {
  return api([&] {
    resolve(stream);
    context().flush_output();
  });
}

CUDA_API Error cudaStreamQuery(Stream* stream) { return cudaStreamSynchronize(stream); }

CUDA_API Error cudaStreamGetFlags(Stream* stream, unsigned* flags) {
  return api([&] { out(flags) = resolve(stream).flags; });
}

CUDA_API Error cudaStreamGetPriority(Stream* stream, int* priority) {
  return api([&] { out(priority) = resolve(stream).priority; });
}

CUDA_API Error cudaStreamGetId(Stream* stream, std::uint64_t* id) {
  return api([&] { out(id) = reinterpret_cast<std::uintptr_t>(&resolve(stream)); });
}

CUDA_API Error cudaStreamGetDevice(Stream* /*stream*/, int* device) { return answer(device, 0); }
CUDA_API Error cudaStreamSetAttribute() { return accept(); }

CUDA_API Error cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&] {
    if (least != nullptr) *least = kLeastPriority;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

CUDA_API Error cudaStreamWaitEvent(Stream* stream, Event* event, unsigned /*flags*/) {
  return api([&] {
    Stream& waiting = resolve(stream);
    if (Graph* capture = handles<Event>().at(event).capture) waiting.capture = capture;
  });
}

CUDA_API Error cudaLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return api([&] {
    require(function != nullptr);
    submit(stream, [=] {
      context().flush_output();
      function(data);
    });
  });
}

CUDA_API Error cudaStreamAddCallback(Stream* stream, void (*callback)(Stream*, Error, void*), void* data,
                                     unsigned /*flags*/) {
  return api([&] {
    require(callback != nullptr);
    submit(stream, [=] {
      context().flush_output();
      callback(stream, Error::success, data);
    });
  });
}

CUDA_API Error cudaEventCreateWithFlags(Event** result, unsigned flags) {
  return api([&] { out(result) = handles<Event>().create({flags}); });
}

CUDA_API Error cudaEventCreate(Event** result) { return cudaEventCreateWithFlags(result, 0); }

CUDA_API Error cudaEventDestroy(Event* event) {
  return api([&] { handles<Event>().destroy(event); });
}

CUDA_API Error cudaEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  constexpr unsigned kExternal = 1;  // without it, a captured event only joins streams
  return api([&] {
    Graph* capture = resolve(stream).capture;
    const bool joins = capture != nullptr && (flags & kExternal) == 0;
    handles<Event>().at(event).capture = joins ? capture : nullptr;
    if (!joins) submit(stream, record_work(event));
  });
}

CUDA_API Error cudaEventRecord(Event* event, Stream* stream) { return cudaEventRecordWithFlags(event, stream, 0); }

CUDA_API Error cudaEventSynchronize(Event* event) {
  return api([&] {
    handles<Event>().at(event);
    context().flush_output();
  });
}

CUDA_API Error cudaEventQuery(Event* event) { return cudaEventSynchronize(event); }

CUDA_API Error cudaEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return api([&] {
    const Event& first = handles<Event>().at(start);
    const Event& last = handles<Event>().at(end);
    const bool timed = ((first.flags | last.flags) & kEventDisableTiming) == 0;
    require(first.recorded && last.recorded && timed, Error::invalid_handle);
    out(milliseconds) = static_cast<float>((last.nanoseconds - first.nanoseconds) * 1e-6);
  });
}

CUDA_API Error cudaEventElapsedTime_v2(float* milliseconds, Event* start, Event* end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

}  // namespace warpsim::runtime
