// Sustained rates of the SM's link, L2, DRAM and global atomics, and latency under load.
#include "access.h"

constexpr size_t kInL2 = 8 * kMiB, kInDram = kGiB, kArena = 4 * kGiB;

// Each `group` of lanes is `lane_bytes` apart inside, and takes one of the places that lie `pitch` bytes apart in
// `footprint`: the next in the grid's order, or a random one. Footprint over pitch is a power of two.
struct Pattern {
  unsigned group, lane_bytes, pitch;
  size_t footprint;
  bool random = false;
};

struct Crowd {
  std::vector<int> sms = first_sms(sm_count());
  int warps = 32, carveout_kib = 8;
};

// Every thread keeps Depth accesses in flight.
template <Access Kind, int Width, int Depth>
__global__ void __launch_bounds__(1024, 1)
    stream(ChosenSms::Seats seats, unsigned* cycles, int sms, char* base, Pattern p, int steps, unsigned zero) {
  const int rank = seats.take();
  if (rank < 0) return;
  // The place is the top bits of `state`, which counts or runs a linear congruential generator.
  const unsigned shift = __clzll(p.footprint / p.pitch) - 31, group = (rank * blockDim.x + threadIdx.x) / p.group;
  const unsigned multiplier = p.random ? 1664525 : 1;
  const unsigned increment = p.random ? 2 * mix(group) + 1 : __funnelshift_lc(0, sms * blockDim.x / p.group, shift);
  unsigned state = p.random ? mix(~group) : __funnelshift_lc(0, group, shift), sum = 0;
  base += threadIdx.x % p.group * p.lane_bytes;
  asm("" : "+l"(base));  // Hidden from the compiler, it costs each address one instruction.
  __builtin_assume(__isGlobal(base));
  const auto next = [&] {
    char* address = base + size_t(__funnelshift_rc(state, 0, shift)) * p.pitch;
    state = state * multiplier + increment;
    return address;
  };
  time_block(cycles + rank, [&] {
#pragma unroll 1
    for (int i = 0; i < steps; i += Depth) {
      if constexpr (Kind == Access::copy) {
        Word<Width>*from[Depth], values[Depth];
        for (int k = 0; k < Depth; ++k) values[k] = *(from[k] = reinterpret_cast<Word<Width>*>(next()));
        for (int k = 0; k < Depth; ++k) from[k][p.footprint / Width] = values[k];
      } else {
#pragma unroll
        for (int k = 0; k < Depth; ++k) sum ^= touch<Kind, Width>(next(), zero);
        state += sum;  // Zero, but the next accesses must wait for it.
      }
    }
    await(sum);
    __threadfence();
  });
}

char* arena() {
  static const Buffer<char> memory(kArena);
  return memory;
}

template <Access Kind, int Width, int Depth = 8>
void time_stream(const char* name, Pattern p, const Crowd& crowd = {}, int steps = 512) {
  const int sms = int(crowd.sms.size()), threads = 32 * crowd.warps;
  const size_t places = p.footprint / p.pitch, groups = size_t(sms) * threads / p.group;
  const bool cached = p.footprint <= 2 * kInL2;
  if (!cached && !p.random) steps = std::min<size_t>(steps, places / groups / Depth * Depth);
  const auto kernel = stream<Kind, Width, Depth>;
  const int shared_bytes = force_carveout(kernel, crowd.carveout_kib);
  const Buffer<unsigned> cycles(sms);
  for (int run = 0; run < 2; ++run) {
    if (!cached || run == 0) flush_l2();
    if (cached && run == 0) read_through<<<p.footprint / 4096 + 1, 256>>>(reinterpret_cast<uint4*>(arena()));
    const ChosenSms chosen(crowd.sms);
    kernel<<<ChosenSms::grid(), threads, shared_bytes>>>(chosen.seats(), cycles, sms, arena(), p, steps, 0);
    check(cudaDeviceSynchronize());
  }
  const std::vector<unsigned> times = cycles.host();
  const double slowest = quantile(times, 1), lanes = double(sms) * threads * steps;
  Row row(name);
  row("access", name_of(Kind))("width", Width)("group", p.group)("lane_bytes", p.lane_bytes)("pitch", p.pitch);
  row("footprint", p.footprint)("random", p.random)("sms", sms)("sm_step", sms > 1 ? crowd.sms[1] - crowd.sms[0] : 0);
  row("warps", crowd.warps)("depth", Depth)("carveout_kib", crowd.carveout_kib);
  row("bytes_per_cycle", lanes * Width * (Kind == Access::copy ? 2 : 1) / slowest);
  row("groups_per_cycle", lanes / p.group / slowest)("round_trip", mean(times) / steps * Depth);
  row("fastest_sm_share", quantile(times, 0) / slowest);
}

// Whole lines, half lines, whole sectors, and single words of a sector or of a line.
template <Access Kind>
void time_shapes(const char* name, size_t footprint, const Crowd& crowd, bool random) {
  time_stream<Kind, 16>(name, {8, 16, 128, footprint, random}, crowd);
  time_stream<Kind, 4>(name, {32, 4, 128, footprint, random}, crowd);
  time_stream<Kind, 4>(name, {16, 4, 128, footprint, random}, crowd);
  time_stream<Kind, 4>(name, {8, 4, 128, footprint, random}, crowd);
  time_stream<Kind, 16>(name, {2, 16, 128, footprint, random}, crowd);
  time_stream<Kind, 4>(name, {4, 32, 128, footprint, random}, crowd, 128);
  time_stream<Kind, 4>(name, {1, 4, random ? 32u : 128u, footprint, random}, crowd, 128);
}

void links() {
  time_shapes<Access::load_l2>("link", kInL2, {{0}}, true);
  time_shapes<Access::load>("link", kInL2, {{0}}, true);
  time_shapes<Access::store>("link", kInL2, {{0}}, true);
  for (int step : {1, 2, 16})
    for (int sms : {2, 4, 8, 16, 32, 48, 64, 80, 96, 112}) {
      if (sms * step > sm_count()) continue;
      const Crowd crowd = {first_sms(sms, step)};
      time_stream<Access::load_l2, 16>("sm_scaling", {8, 16, 128, kInL2, true}, crowd);
      time_stream<Access::load_l2, 4>("sm_scaling", {1, 4, 32, kInL2, true}, crowd, 128);
      time_stream<Access::store, 16>("sm_scaling", {8, 16, 128, kInL2, true}, crowd);
    }
}

void misses_in_flight() {
  for (int kib : carveouts_kib()) {
    const Crowd crowd = {{0}, 32, kib};
    time_stream<Access::load, 4>("in_flight", {1, 4, 32, kInDram / 4, true}, crowd, 64);
    time_stream<Access::load, 4>("in_flight", {8, 4, 128, kInDram / 4, true}, crowd, 256);
    time_stream<Access::load, 16>("in_flight", {8, 16, 128, kInDram / 4, true}, crowd, 64);
    time_stream<Access::load, 4>("in_flight", {32, 4, 128, kInDram / 4, true}, crowd, 256);
    time_stream<Access::load, 4>("in_flight", {1, 4, 32, kInL2, true}, crowd, 64);
    time_stream<Access::load_l2, 4>("in_flight", {1, 4, 32, kInDram / 4, true}, crowd, 64);
  }
  for (int warps : {1, 2, 4, 8, 16}) {
    time_stream<Access::load, 4>("in_flight", {1, 4, 32, kInDram / 4, true}, {{0}, warps}, 64);
    time_stream<Access::load, 4, 32>("in_flight", {32, 4, 128, kInDram / 4, true}, {{0}, warps});
  }
}

void l2() {
  for (bool random : {false, true}) {
    time_shapes<Access::load_l2>("l2", kInL2, {}, random);
    time_shapes<Access::store>("l2", kInL2, {}, random);
  }
  // Every SM on the same few lines: what one slice serves.
  for (size_t footprint : {128, 512, 4096, 65536}) {
    time_stream<Access::load_l2, 4>("hot_lines", {32, 4, 128, footprint, true}, {}, 64);
    time_stream<Access::store, 4>("hot_lines", {32, 4, 128, footprint, true}, {}, 64);
  }
  for (size_t mib : {16, 32, 64, 128})
    time_stream<Access::load_l2, 16>("l2_capacity", {8, 16, 128, mib * kMiB, true}, {}, 2048);
}

void dram() {
  for (bool random : {false, true}) {
    time_shapes<Access::load>("dram", kInDram, {}, random);
    time_shapes<Access::store>("dram", kInDram, {}, random);
    time_stream<Access::copy, 16, 4>("dram", {8, 16, 128, kInDram, random});
    time_stream<Access::copy, 4, 4>("dram", {32, 4, 128, kInDram, random});
  }
  time_stream<Access::load, 16>("dram", {32, 16, 512, kInDram, true});
  for (size_t footprint : {kGiB / 4, kArena})
    time_stream<Access::load, 4>("dram", {1, 4, 32, footprint, true}, {}, 128);
  for (unsigned pitch : {64, 256, 512, 1024, 2048}) {
    time_stream<Access::load, 4>("dram_stride", {1, 4, pitch, kArena});
    time_stream<Access::store, 16>("dram_stride", {2, 16, pitch, kArena});
  }
}

void loaded_latency() {
  for (int warps : {1, 2, 4, 8, 16, 24, 32}) {
    const Crowd crowd = {first_sms(sm_count()), warps};
    time_stream<Access::load, 4, 1>("loaded", {32, 4, 128, kInDram}, crowd);
    time_stream<Access::load, 16, 1>("loaded", {8, 16, 128, kInDram}, crowd);
    time_stream<Access::load, 16, 4>("loaded", {8, 16, 128, kInDram}, crowd);
    time_stream<Access::copy, 16, 1>("loaded", {8, 16, 128, kInDram}, crowd);
    time_stream<Access::load, 4, 1>("loaded", {1, 4, 32, kInDram, true}, crowd, 128);
    time_stream<Access::load_l2, 16, 1>("loaded", {8, 16, 128, kInL2, true}, crowd);
    time_stream<Access::load_l2, 4, 1>("loaded", {1, 4, 32, kInL2, true}, crowd, 128);
  }
}

template <Access Kind>
void time_atomics() {
  const Pattern patterns[] = {{32, 0, 128, 128},         {8, 4, 128, 128},          {32, 4, 128, 128},
                              {32, 0, 128, kInL2, true}, {32, 4, 128, kInL2, true}, {1, 4, 4, 128, true},
                              {1, 4, 4, 4096, true},     {1, 4, 4, 65536, true},    {1, 4, 4, kInL2, true},
                              {1, 4, 4, kInDram, true}};
  for (const Pattern& pattern : patterns) {
    time_stream<Kind, 4>("atomic", pattern, {}, 16);
    time_stream<Kind, 4>("atomic", pattern, {{0}}, 64);
  }
}

void atomics() {
  time_atomics<Access::add>(), time_atomics<Access::add_float>(), time_atomics<Access::add_returning>();
  time_atomics<Access::add_float_returning>(), time_atomics<Access::compare_swap>();
}

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv,
                        {{"link", links},
                         {"in_flight", misses_in_flight},
                         {"l2", l2},
                         {"dram", dram},
                         {"loaded", loaded_latency},
                         {"atomics", atomics}});
}
