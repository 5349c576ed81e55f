// The card's limits and clock, the cost of a launch, and where and when blocks and warps start.
#include "bench.h"

void limits() {
  cudaDeviceProp p;
  check(cudaGetDeviceProperties(&p, 0));
  Row row("card");
  row("name", p.name)("compute_capability", 10 * p.major + p.minor)("measured_mhz", std::round(1000 * cycles_per_ns()));
  row("memory_khz", attribute(cudaDevAttrMemoryClockRate))("bus_bits", p.memoryBusWidth)("memory", p.totalGlobalMem);
  row("sms", p.multiProcessorCount)("threads", p.maxThreadsPerMultiProcessor)("blocks", p.maxBlocksPerMultiProcessor);
  row("threads_per_block", p.maxThreadsPerBlock)("registers", p.regsPerMultiprocessor);
  row("registers_per_block", p.regsPerBlock)("shared", p.sharedMemPerMultiprocessor);
  row("shared_per_block", p.sharedMemPerBlockOptin)("reserved_shared", p.reservedSharedMemPerBlock)("l2",
                                                                                                    p.l2CacheSize);
}

__global__ void empty() {}

// The median cycles between two events around `launches` launches.
double time_launches(int launches, int grid, int block, int shared_bytes = 0) {
  std::vector<double> times(9);
  for (double& ns : times)
    ns = time_between_events([&] {
      for (int i = 0; i < launches; ++i) empty<<<grid, block, shared_bytes>>>();
    });
  return quantile(times, 0.5) * cycles_per_ns();
}

void rates() {
  Row("launch")("events_alone", time_launches(0, 1, 32))("between_events", time_launches(1, 1, 32))(
      "back_to_back", (time_launches(65, 1, 32) - time_launches(1, 1, 32)) / 64);
  constexpr int kGrid = 65536;
  for (int shared_bytes : {0, 16384, 49152})
    for (int block : {32, 64, 128, 256, 512, 1024}) {
      const double interval =
          (time_launches(1, 2 * kGrid, block, shared_bytes) - time_launches(1, kGrid, block, shared_bytes)) / kGrid;
      Row("block_rate")("block", block)("shared", shared_bytes)("interval", interval)("sm_interval",
                                                                                      interval * sm_count());
    }
}

struct Stay {
  unsigned sm, start, end;
};

// Each warp stays for a time of its block's own. With `store_last` it leaves with a store in flight.
__global__ void stay(Stay* stays, unsigned least, bool store_last) {
  const unsigned start = now(), length = least + mix(blockIdx.x) % least;
  Stay* mine = stays + thread_id() / 32;
  if (!store_last) *mine = {sm_id(), start, start + length};
  while (now() - start < length) {
  }
  if (store_last) *mine = {sm_id(), start, start + length};
}

std::vector<Stay> run_stays(int grid, int block, int shared_bytes, bool store_last, unsigned least = 6000) {
  const Buffer<Stay> stays(grid * block / 32);
  for (int run = 0; run < 2; ++run) stay<<<grid, block, shared_bytes>>>(stays, least, store_last);
  return stays.host();
}

// On each SM, the nth block to end makes room for the nth to start after the first wave.
void time_refill(int block, int shared_bytes, bool store_last) {
  int resident = 0;
  check(cudaFuncSetAttribute(stay, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, stay, block, shared_bytes));
  const int warps = block / 32, grid = 8 * resident * sm_count();
  const std::vector<Stay> stays = run_stays(grid, block, shared_bytes, store_last, 30000);
  std::map<unsigned, std::vector<int>> starts, ends;
  std::map<unsigned, unsigned> origins;
  std::vector<int> ramps, gaps, first_wave;
  for (int b = 0; b < grid; ++b) {
    const Stay* first = &stays[b * warps];
    const unsigned origin = origins.emplace(first->sm, first->start).first->second;
    std::vector<int> warp_starts, warp_ends;
    for (const Stay* s = first; s < first + warps; ++s)
      warp_starts.push_back(int(s->start - origin)), warp_ends.push_back(int(s->end - origin));
    starts[first->sm].push_back(quantile(warp_starts, 0)), ends[first->sm].push_back(quantile(warp_ends, 1));
    ramps.push_back(quantile(warp_starts, 1) - quantile(warp_starts, 0));
  }
  for (auto& [sm, times] : starts) {
    std::sort(times.begin(), times.end()), std::sort(ends[sm].begin(), ends[sm].end());
    for (size_t i = resident; i < times.size(); ++i) gaps.push_back(times[i] - ends[sm][i - resident]);
    first_wave.push_back(times[resident - 1] - times[0]);
  }
  Row row("refill");
  row("block", block)("shared", shared_bytes)("resident", resident)("store_last", store_last);
  row("gap_p5", quantile(gaps, 0.05))("gap", quantile(gaps, 0.5))("gap_p95", quantile(gaps, 0.95));
  row("first_to_last_warp", quantile(ramps, 0.5))("first_wave", quantile(first_wave, 0.5));
}

void refills() {
  const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for (bool store_last : {false, true})
    for (int shared_bytes : {0, most / 8, most / 3, most})
      for (int block : {32, 128, 256, 1024}) time_refill(block, shared_bytes, store_last);
}

void placement() {
  const int sms = sm_count();
  for (const auto& [grid, block] :
       {std::pair{32, 128}, {sms, 256}, {2 * sms, 256}, {3 * sms / 2, 1024}, {4 * sms, 64}, {8 * sms, 256}}) {
    const std::vector<Stay> stays = run_stays(grid, block, 0, false);
    std::vector<unsigned> sm_of_block;
    for (int b = 0; b < grid; ++b) sm_of_block.push_back(stays[b * block / 32].sm);
    Row("placement")("grid", grid)("block", block)("sm_of_block", sm_of_block);
  }
}

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv,
                        {{"limits", limits}, {"rates", rates}, {"refills", refills}, {"placement", placement}});
}
