// CUB's device-wide algorithms and common Thrust ones, against the standard library.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <random>
#include <vector>

#include "checks.cuh"

namespace {

constexpr int kCount = 20011;  // several tiles, and a partial one
constexpr int kRange = 4096;

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

struct Data {
  Data() {
    std::mt19937 random(1);
    for (int& value : host) value = random() % kRange;
    input = host;
  }

  int* in() { return input.data().get(); }
  int* out() { return output.data().get(); }

  bool output_starts_with(const std::vector<int>& expected) const {
    std::vector<int> actual(expected.size());
    thrust::copy_n(output.begin(), actual.size(), actual.begin());
    return actual == expected;
  }

  std::vector<int> odd_values() const {
    std::vector<int> odd;
    std::copy_if(host.begin(), host.end(), std::back_inserter(odd), IsOdd());
    return odd;
  }

  std::vector<int> host = std::vector<int>(kCount);
  thrust::device_vector<int> input;
  thrust::device_vector<int> output = thrust::device_vector<int>(kCount);
};

/// CUB is called once to size its scratch memory, and again to run.
template <class Call>
void run_cub(Call call) {
  size_t bytes = 0;
  void* scratch = nullptr;
  CUDA(call(scratch, bytes));
  CUDA(cudaMalloc(&scratch, bytes));
  CUDA(call(scratch, bytes));
  CUDA(cudaFree(scratch));
}

void cub_reduce() {
  Data data;
  run_cub([&](void* at, size_t& bytes) { return cub::DeviceReduce::Sum(at, bytes, data.in(), data.out(), kCount); });
  CHECK(data.output_starts_with({std::accumulate(data.host.begin(), data.host.end(), 0)}));
}

void cub_scan() {
  Data data;
  run_cub(
      [&](void* at, size_t& bytes) { return cub::DeviceScan::ExclusiveSum(at, bytes, data.in(), data.out(), kCount); });
  std::exclusive_scan(data.host.begin(), data.host.end(), data.host.begin(), 0);
  CHECK(data.output_starts_with(data.host));
}

void cub_select() {
  Data data;
  thrust::device_vector<int> count(1);
  run_cub([&](void* at, size_t& bytes) {
    return cub::DeviceSelect::If(at, bytes, data.in(), data.out(), count.data().get(), kCount, IsOdd());
  });
  CHECK(count[0] == static_cast<int>(data.odd_values().size()) && data.output_starts_with(data.odd_values()));
}

void cub_histogram() {
  constexpr int kBins = 64;
  Data data;
  run_cub([&](void* at, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(at, bytes, data.in(), data.out(), kBins + 1, 0, kRange, kCount);
  });
  std::vector<int> expected(kBins);
  for (const int value : data.host) ++expected[value / (kRange / kBins)];
  CHECK(data.output_starts_with(expected));
}

void cub_radix_sort() {
  Data data;
  run_cub([&](void* at, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(at, bytes, data.in(), data.out(), kCount);
  });
  std::sort(data.host.begin(), data.host.end());
  CHECK(data.output_starts_with(data.host));
}

void thrust_algorithms() {
  Data data;
  thrust::copy_if(data.input.begin(), data.input.end(), data.output.begin(), IsOdd());
  CHECK(data.output_starts_with(data.odd_values()));
  CHECK(thrust::count_if(data.input.begin(), data.input.end(), IsOdd()) == static_cast<int>(data.odd_values().size()));

  thrust::sequence(data.output.begin(), data.output.end());
  thrust::transform(data.input.begin(), data.input.end(), data.output.begin(), data.output.begin(),
                    thrust::plus<int>());
  for (int i = 0; i < kCount; ++i) data.host[i] += i;
  CHECK(data.output_starts_with(data.host));
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"cub_reduce", cub_reduce},
                   {"cub_scan", cub_scan},
                   {"cub_select", cub_select},
                   {"cub_histogram", cub_histogram},
                   {"cub_radix_sort", cub_radix_sort},
                   {"thrust_algorithms", thrust_algorithms}});
}
