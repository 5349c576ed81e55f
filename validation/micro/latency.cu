// Single dependent loads on an idle card: who last touched the line, which half of L2 is its home, TLBs and refresh.
#include <complex>

#include "access.h"

constexpr size_t kArena = 4 * kGiB;
constexpr int kPlaces = 2048;
using Offsets = std::vector<size_t>;
using Times = std::vector<unsigned>;

char* arena() {
  static const Buffer<char> memory(kArena);
  return memory;
}

// What the timing warp itself does to each place first.
enum class Before { nothing, load, store_word, store_next_word, store_sector, load_then_store, discard };

__device__ void prepare(Before before, char* address) {
  if (before == Before::load || before == Before::load_then_store) await(touch<Access::load, 4>(address, 0));
  if (before == Before::store_word || before == Before::load_then_store) touch<Access::store, 4>(address, 0);
  if (before == Before::store_next_word) touch<Access::store, 4>(address + 4, 0);
  if (before == Before::store_sector) touch<Access::store, 16>(address, 0), touch<Access::store, 16>(address + 16, 0);
#if __CUDA_ARCH__ >= 800
  if (before == Before::discard) asm volatile("discard.global.L2 [%0], 128;" ::"l"(address) : "memory");
#endif
  if (before != Before::nothing)
    for (const unsigned start = now(); now() - start < 1500;) {
    }
}

template <Access Kind, int Width>
__global__ void time_each(ChosenSms::Seats seats, char* base, const size_t* offsets, int count, int passes,
                          Before before, unsigned* starts, unsigned* cycles) {
  if (seats.take() < 0) return;
#pragma unroll 1
  for (int n = 0; n < count * passes; ++n) {
    const int i = n % count;
    char* address = base + __ldcg(offsets + i * blockDim.x + threadIdx.x);
    prepare(before, address);
    await(size_t(address));
    const unsigned start = now();
    await(touch<Kind, Width>(address, 1));
    const unsigned end = now();
    if (threadIdx.x == 0) starts[i] = start, cycles[i] = end - start;
  }
}

struct Visit {
  int sm = 0, passes = 1, lanes = 1;
  Before before = Before::nothing;
  Times* starts = nullptr;
};

// The last pass's times. They include the timer's own cost, which the `l1_hit` row shows beside `chase`.
template <Access Kind, int Width = 4>
Times visit(const Offsets& places, Visit v = {}) {
  const int count = int(places.size()) / v.lanes;
  const Buffer<size_t> offsets(places.size(), [&](size_t i) { return places[i]; });
  const Buffer<unsigned> starts(count), cycles(count);
  const ChosenSms chosen({v.sm});
  time_each<Kind, Width>
      <<<ChosenSms::grid(), v.lanes>>>(chosen.seats(), arena(), offsets, count, v.passes, v.before, starts, cycles);
  if (v.starts) *v.starts = starts.host();
  return cycles.host();
}

Offsets spaced(int count, size_t pitch, size_t first = 0) {
  Offsets places(count);
  for (int i = 0; i < count; ++i) places[i] = first + i * pitch;
  return places;
}

// One line from each equal part of the footprint, in shuffled order.
Offsets scattered(int count, size_t footprint) {
  const size_t part = footprint / count;
  Offsets places(count);
  for (int i = 0; i < count; ++i) places[i] = i * part + mix(i) % (part / 128) * 128;
  for (int i = count - 1; i > 0; --i) std::swap(places[i], places[mix(~i) % (i + 1)]);
  return places;
}

Offsets shifted(Offsets places, size_t bytes) {
  for (size_t& place : places) place += bytes;
  return places;
}

void summarise(Row& row, const Times& times) {
  if (times.empty()) return;
  constexpr unsigned kBin = 16;
  std::map<unsigned, int> bins;
  for (unsigned time : times) ++bins[time / (time < 1024 ? kBin : 4 * kBin) * (time < 1024 ? kBin : 4 * kBin)];
  std::string histogram;
  for (const auto& [from, count] : bins) histogram += std::to_string(from) + ":" + std::to_string(count) + ",";
  histogram.pop_back();
  row("count", times.size())("mean", mean(times))("p5", quantile(times, 0.05))("median", quantile(times, 0.5));
  row("p95", quantile(times, 0.95))("histogram", histogram);
}

// Atomics run at a line's home, so SMs of one half agree on which lines are slow.
Times home_times(const Offsets& places, int sm) { return visit<Access::add_returning>(places, {sm, 2}); }

struct Halves {
  std::vector<int> of_sm;
  int neighbour = 0, stranger = 0;  // SMs in the half of SM 0, and in the other.

  Halves() {
    const Offsets places = scattered(256, 8 * kMiB);
    const Times first = home_times(places, 0);
    const double middle = mean(first);
    for (int sm = 0; sm < sm_count(); ++sm) {
      const Times times = home_times(places, sm);
      double agreement = 0;
      for (size_t i = 0; i < times.size(); ++i) agreement += (first[i] - middle) * times[i];
      of_sm.push_back(agreement < 0);
      (agreement < 0 ? stranger : neighbour) = sm;
    }
  }

  // 1 for each place whose home is not in the half of SM 0.
  std::vector<int> far(const Offsets& places) const {
    const Times here = home_times(places, 0), there = home_times(places, stranger);
    std::vector<int> flags(places.size());
    for (size_t i = 0; i < flags.size(); ++i) flags[i] = stranger != 0 && here[i] > there[i];
    return flags;
  }
};

const Halves& halves() {
  static const Halves found;
  return found;
}

void topology() {
  std::vector<int> hit_means;
  for (int sm = 0; sm < sm_count(); ++sm)
    hit_means.push_back(int(mean(visit<Access::load_l2>(scattered(256, 8 * kMiB), {sm, 2}))));
  Row("halves")("of_sm", halves().of_sm)("l2_hit_of_sm", hit_means);
  for (size_t pitch : {128, 4096}) Row("homes")("pitch", pitch)("far", halves().far(spaced(256, pitch)));
  for (size_t pitch : {32, 512})
    Row("hit_by_address")("pitch", pitch)("cycles", visit<Access::load_l2>(spaced(128, pitch), {0, 2}));
}

void histories() {
  const Offsets places = scattered(kPlaces, 8 * kMiB);
  const std::vector<int> far = halves().far(places);
  const auto report = [&](const std::string& history, auto run) {
    flush_l2();
    const Times times = run();
    for (int side : {0, 1}) {
      Times part;
      for (size_t i = 0; i < times.size(); ++i)
        if (far[i] == side) part.push_back(times[i]);
      Row row("latency");
      summarise(row("history", history)("home", side ? "far" : "near"), part);
    }
  };
  const auto load = [&](size_t offset = 0) { return visit<Access::load_l2>(shifted(places, offset)); };
  report("untouched", load);
  report("l2_hit", [&] { return visit<Access::load_l2>(places, {0, 2}); });
  report("atomic_hit", [&] { return home_times(places, 0); });
  report("atomic_untouched", [&] { return visit<Access::add_returning>(places); });
  report("other_sector_of_64", [&] { return load(), load(32); });
  report("other_64_of_line", [&] { return load(), load(64); });
  const std::pair<const char*, int> others[] = {
      {"self", 0}, {"same_half", halves().neighbour}, {"other_half", halves().stranger}};
  for (const auto& other : others) {
    const Visit by = {other.second};
    const auto write = [&](size_t bytes = 64) {
      for (size_t offset = 0; offset < bytes; offset += 16) visit<Access::store, 16>(shifted(places, offset), by);
    };
    const std::string who = other.first;
    report("loaded_by_" + who, [&] { return visit<Access::load_l2>(places, by), load(); });
    report("written_by_" + who, [&] { return write(), load(); });
    report("sector_written_by_" + who, [&] { return write(32), load(); });
    report("word_written_by_" + who, [&] { return visit<Access::store>(places, by), load(); });
    report("loaded_then_written_by_" + who, [&] { return load(), write(), load(); });
  }
}

void l1_allocation() {
  const std::pair<const char*, Before> histories[] = {{"l1_hit", Before::load},
                                                      {"word_stored", Before::store_word},
                                                      {"next_word_stored", Before::store_next_word},
                                                      {"sector_stored", Before::store_sector},
                                                      {"loaded_then_stored", Before::load_then_store}};
  for (const auto& [name, before] : histories) {
    Row row("l1_latency");
    summarise(row("history", name), visit<Access::load>(scattered(256, 8 * kMiB), {0, 1, 1, before}));
  }
}

void footprints() {
  for (size_t footprint : {8 * kMiB, 32 * kMiB, 64 * kMiB, 256 * kMiB, kGiB, kArena})
    for (int lanes : {1, 4, 32})
      for (int passes : {1, 2}) {
        flush_l2();
        Row row("footprint");
        row("bytes", footprint)("lanes", lanes)("level", passes == 1 ? "dram" : "l2");
        summarise(row, visit<Access::load_l2>(scattered(1024 * lanes, footprint), {0, passes, lanes}));
      }
  // Lanes on the sectors of one line, or on consecutive lines; then one lane walking through a DRAM row.
  for (const auto& [lanes, pitch] : {std::pair{4, 32}, {16, 32}, {32, 128}, {1, 128}})
    for (int passes : {1, 2}) {
      flush_l2();
      Row row("consecutive");
      row("lanes", lanes)("pitch", pitch)("level", passes == 1 ? "dram" : "l2");
      summarise(row, visit<Access::load_l2>(spaced(1024 * lanes, pitch), {0, passes, lanes}));
    }
}

// Slow loads end when a refresh does, so their ends line up at its period.
void report_refresh(const char* places_name, const Offsets& places, Before before) {
  Times starts, ends, excesses;
  flush_l2();
  const Times times = visit<Access::load_l2>(places, {0, 1, 1, before, &starts});
  const double usual = quantile(times, 0.5),
               limit = before == Before::discard ? usual + 80 : quantile(times, 0.75) + 150;
  for (size_t i = 1; i < times.size(); ++i)
    if (times[i] > limit) ends.push_back(starts[i] - starts[0] + times[i]), excesses.push_back(times[i] - usual);
  Row row("refresh");
  row("places", places_name)("usual", usual)("slow_share", double(ends.size()) / times.size());
  if (ends.size() < 8) return;
  double best = 0, period = 0;
  for (double frequency = 1 / 40000.0; frequency < 1 / 400.0; frequency += 0.25 / ends.back()) {
    std::complex<double> sum;
    for (unsigned end : ends) sum += std::polar(1.0, 2 * M_PI * frequency * end);
    if (std::abs(sum) > 1.15 * best) period = 1 / frequency;  // A harmonic must be clearly better to win.
    if (std::abs(sum) > best) best = std::abs(sum);
  }
  row("period", period)("alignment", best / ends.size())("mean_excess", mean(excesses));
  row("longest_excess", quantile(excesses, 0.98));
  ends.resize(std::min<size_t>(ends.size(), 48));
  summarise(row("first_ends", ends), times);
}

void refresh() {
  report_refresh("scattered", scattered(4096, 16 * kMiB), Before::nothing);
  for (size_t line : {0, 12288, 1 << 20}) report_refresh("one_line", spaced(4096, 0, line), Before::discard);
}

// The share of a cyclic walk's loads that hit L1.
__global__ void walk_l1(char* base, int lines, int pitch, unsigned* hits) {
  unsigned count = 0;
  for (int pass = 0; pass < 4; ++pass) {
    count = 0;
#pragma unroll 1
    for (int i = 0; i < lines; ++i) {
      const unsigned start = now();
      await(touch<Access::load, 4>(base + i * pitch, 0));
      count += now() - start < 130;
    }
  }
  *hits = count;
}

void l1_capacity() {
  const Buffer<unsigned> hits(1);
  for (int kib : carveouts_kib()) {
    const int shared_bytes = force_carveout(walk_l1, kib);
    std::vector<int> percents;
    for (int lines = 64; lines <= 2560; lines += 64) {
      walk_l1<<<1, 1, shared_bytes>>>(arena(), lines, 128, hits);
      percents.push_back(100 * hits.host()[0] / lines);
    }
    Row("l1_capacity")("carveout_kib", kib)("step_kib", 8)("hit_pct", percents);
  }
}

int main(int argc, char** argv) {
  return run_benchmarks(argc, argv,
                        {{"topology", topology},
                         {"histories", histories},
                         {"l1_allocation", l1_allocation},
                         {"footprints", footprints},
                         {"l1_capacity", l1_capacity},
                         {"refresh", refresh}});
}
