#pragma once

#include <array>
#include <vector>

#include "device/device.h"
#include "memory/address_map.h"
#include "memory/counters.h"
#include "memory/dram.h"
#include "memory/request.h"
#include "memory/tag_array.h"

namespace warpsim {

/// Everything on the far side of the interconnect: the L2 slices, the link between their halves, and DRAM.
///
/// A request reserves each unit on its path from the moment it left its SM, waits for the slowest, and then pays the
/// path's idle latency. Requests of one address-map group must come in order of time; groups are independent.
class MemoryPartitions {
 public:
  struct Load {
    BusyTally slices;
    BusyTally links;
    BusyTally atomics;
    BusyTally dram;
  };

  explicit MemoryPartitions(const Device& device);

  [[nodiscard]] const AddressMap& map() const { return map_; }
  /// No request is answered sooner than this after it leaves its SM.
  [[nodiscard]] Cycle shortest_latency() const;

  /// Restarts the clock. L2 keeps its contents.
  void begin_kernel(Cycle previous_kernel_cycles);
  void empty_caches();
  /// Leaves in L2 what a copy from the host would.
  void host_write(Address start, std::uint64_t bytes);

  /// Where a request goes in L2. Its line has the same set in both slices.
  struct Place {
    int set = 0;
    std::uint16_t home = 0;
    std::uint16_t near = 0;
  };

  /// Also has the host start to fetch the tags.
  Place locate(const Request& request, int sm);
  /// Once those have arrived, has the host fetch the rest of what `serve` will touch.
  void prefetch(const Request& request, Place place);
  /// Returns when the SM can use the data, or learns that its write was accepted.
  Cycle serve(const Request& request, int sm, Place place, MemoryCounters& counters);

  /// When the last access to DRAM, write-backs included, is off its bus.
  [[nodiscard]] Cycle idle_at() const;
  [[nodiscard]] Load load(Cycle end) const;

 private:
  /// A read that has yet to be served, and that others of the same sectors can join.
  struct WaitingRead {
    Address address = 0;
    Cycle start : 48 = 0;
    SectorMask sectors = 0;
    std::uint8_t readers = 0;
  };

  struct alignas(64) Slice {
    int first_set = 0;
    int twins_first_set = 0;  ///< Of the slice at the same place in the other half.
    Port data;                ///< Looks every request up, and sends what is read.
    Port input;               ///< Takes in what its own half's SMs write.
    Port atomics;
    Address last_added_to = 0;      ///< The sectors of the last floating-point addition, in the low bits of their line.
    Port link;                      ///< Carries this slice's lines to and from the other half.
    std::vector<Cycle> miss_slots;  ///< When each is free again; they are used in turn.
    std::size_t next_miss_slot = 0;
    std::array<WaitingRead, 8> waiting_reads;  ///< By line, hashed.
  };

  /// One request on its way through.
  struct Visit {
    const Request& request;
    MemoryCounters& counters;
    Slice& home;
    Slice& near;
    int set;
    Cycle start;  ///< When the busiest unit so far has served it.

    [[nodiscard]] bool is_far() const { return &home != &near; }
    void pass(Port& port, Tick duration);
  };

  [[nodiscard]] int set_of(Address address, std::uint32_t home_slice) const;
  [[nodiscard]] int half_of(int sm) const { return sm >> cluster_bits_ & (spec_.halves - 1); }
  [[nodiscard]] Cycle distance(int sm, std::uint32_t slice) const;

  Cycle read(Visit& visit);
  void send_data(Visit& visit);
  /// Takes a write or an atomic through the near slice and, if that is not its home, over the link.
  void carry_home(Visit& visit, Tick least_ticks) const;
  Cycle write(Visit& visit);
  Cycle update(Visit& visit);
  void invalidate_copy(const Slice& home, int set, const CacheLine& line, SectorMask sectors);
  CacheLine& line_for(Visit& visit, Slice& slice);
  /// When the home slice has `sectors`, fetching those that it lacks.
  Cycle load_home(Visit& visit, CacheLine& line, SectorMask sectors);
  Cycle fill(Visit& visit, Slice& slice, CacheLine& line, SectorMask sectors);
  void write_back(Visit& visit, Slice& slice, CacheLine& line);
  /// After a write or an atomic has dirtied the newest line of its set, or left it partly written.
  void limit_dirty_lines(Visit& visit, bool is_newly_partial);
  Cycle access_dram(Address address, SectorMask sectors, bool is_write, Cycle arrival, MemoryCounters& counters);
  [[nodiscard]] Cycle arrival_of(const CacheLine& line, SectorMask sectors) const;
  void expect(CacheLine& line, SectorMask sectors, Cycle arrival, Cycle now) const;

  Device device_;
  const L2Spec& spec_;
  AddressMap map_;
  std::vector<Slice> slices_;
  Divisor sets_per_slice_;
  TagArray tags_;  ///< Dirty lines are marked.
  std::vector<DramPartition> dram_;
  Cycle epoch_ = 0;     ///< Cycles of earlier kernels. Lines outlive a kernel, so their fill times include it.
  Cycle miss_latency_;  ///< What DRAM adds to a hit in the home slice; with no L2, the whole latency.
  std::array<Tick, 5> read_ticks_{};  ///< By number of sectors.
  Tick least_write_ticks_;
  Tick tag_ticks_;
  Tick input_ticks_;  ///< Per sector.
  Tick mask_input_ticks_;
  Tick link_ticks_;  ///< Per sector.
  Tick mask_link_ticks_;
  Tick atomic_ticks_;
  Tick repeat_ticks_;
  Tick float_ticks_;
  int line_bits_;
  int fetch_bytes_;  ///< The least that a miss brings, from DRAM or from the other half.
  int cluster_bits_;
  int dirty_ways_;
  int partial_limit_;  ///< In fractions of a way.
};

}  // namespace warpsim
