#include "sass/warp.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace warpsim::sass {
namespace {

constexpr int kShortestSpinInterval = 64;
constexpr int kLongestSpinInterval = 4096;
/// Enough for every lane to have taken a turn.
constexpr int kSpinChecks = kWarpSize + 1;

std::string coordinates(Dim3 at) { return fmt::format("({}, {}, {})", at.x, at.y, at.z); }

}  // namespace

const Instruction* Warp::first() {
  block->prepare();
  const auto threads = static_cast<int>(grid().request.block.count()) - index_in_block * kWarpSize;
  paths.start(program().entry(), threads >= kWarpSize ? kAllLanes : lane_bit(threads) - 1);
  predicates[kTruePredicate] = kAllLanes;
  collective_lanes = 0;
  loops_until_check = kShortestSpinInterval;
  spin_ = {.interval = kShortestSpinInterval};
  return paths.next;
}

const Instruction* Warp::issue(Cycle cycle, Step& described) {
  const Op& op = *paths.next++;
  described.active = paths.active;
  described.enabled = enabled = paths.active & (predicates[op.guard] ^ op.guard_inversion);
  if (enabled == 0) {
    described.shared_lanes = described.local_lanes = described.amount = 0;
    described.barrier = {.arrives = false, .waits = false};
    return paths.next;
  }
  step = &described;
  now = cycle;
  observed_timing |= op.observes_timing;
  op.run(*this, op);
  if (paths.next == nullptr && paths.alive != 0) {
    fault(op, first_lane(paths.alive), "waits for lanes of its warp that are waiting at another barrier");
  }
  return paths.next;
}

u64 Warp::fingerprint() const {
  // Lanes are mixed apart so that the loop vectorises.
  Row lanes{};
  for (const Row& row : std::span(rows[0], program().registers())) {
    for (int lane = 0; lane < kWarpSize; ++lane) lanes[lane] = std::rotl((lanes[lane] ^ row[lane]) * 0x9e3779b1U, 13);
  }
  u64 hash = paths.fingerprint();
  for (const std::span<const u32> words : {std::span<const u32>(lanes), {predicates}, {uniforms}}) {
    for (const u32 word : words) hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15ULL, 29);
  }
  return hash;
}

void Warp::check_for_spinning(const Op& branch) {
  if (spin_.changes != changes()) {
    spin_ = {.changes = changes(), .interval = spin_.interval};
  } else if (spin_.checks_left > 0) {
    spin_.stuck = spin_.branch == &branch && spin_.fingerprint == fingerprint();
    spin_.checks_left = spin_.stuck ? 0 : spin_.checks_left - 1;
  } else if (!spin_.stuck) {
    spin_.branch = &branch;
    spin_.fingerprint = fingerprint();
    spin_.checks_left = paths.active == paths.alive ? 2 : kSpinChecks;
    spin_.interval = std::min(2 * spin_.interval, kLongestSpinInterval);
  }
  loops_until_check = spin_.checks_left > 0 ? 1 : spin_.interval;
}

std::optional<std::string> Warp::spinning_on() {
  if (!spin_.stuck || spin_.changes != changes() || paths.next == nullptr) return std::nullopt;
  const InstructionSource loop = program().source(spin_.branch->index);
  const std::string place =
      loop.file.empty() ? fmt::format("{:#x}", loop.pc) : fmt::format("{}:{}", loop.file, loop.line);
  return fmt::format("a change to memory, in the loop that ends at {}", place);
}

std::string Warp::describe(const Op& op) const {
  const InstructionSource source = program().source(op.index);
  const std::string line = source.file.empty() ? "" : fmt::format("{}:{}: ", source.file, source.line);
  return fmt::format("{}kernel {}, `{}` at {:#x}", line, grid().request.display_name, source.text, source.pc);
}

std::string Warp::describe_thread(int lane) const {
  const LaunchRequest& request = grid().request;
  return fmt::format("thread {} of block {}", coordinates(request.block.unflatten(index_in_block * kWarpSize + lane)),
                     coordinates(request.grid.unflatten(block->index)));
}

void Warp::fault(const Op& op, int lane, const std::string& what) const {
  throw KernelFault(fmt::format("{}: {} {}", describe(op), describe_thread(lane), what));
}

void Block::FreeMemory::operator()(void* memory) const { std::free(memory); }

Block::Block(SmState& sm, int warp_count) : warps(warp_count) {
  for (int i = 0; i < warp_count; ++i) {
    warps[i].sm = &sm;
    warps[i].block = this;
    warps[i].index_in_block = i;
  }
}

void Block::place(const Placement& placement) {
  index = placement.block;
  sm_id = placement.sm_id;
  for (Warp& warp : warps) warp.slot = placement.warp_slots[warp.index_in_block];
  votes_.clear();
}

void Block::prepare() {
  if (storage_) return;
  Grid& grid = warps.front().grid();
  // An odd number of rows keeps the same register of different warps in different sets of the host's cache.
  const std::size_t register_rows = grid.program.registers() | 1;
  const std::size_t shared_rows = divide_up<std::size_t>(grid.shared_bytes, sizeof(Row));
  const std::size_t local_rows = grid.local_bytes / sizeof(u32);
  // calloc leaves the pages of a large stack untouched until they are used.
  storage_.reset(std::calloc(1 + shared_rows + warps.size() * (register_rows + local_rows), sizeof(Row)));
  if (!storage_) throw std::bad_alloc();
  Row* shared = reinterpret_cast<Row*>(round_up(reinterpret_cast<std::size_t>(storage_.get()), sizeof(Row)));
  Row* registers = shared + shared_rows;
  Row* local = registers + warps.size() * register_rows;
  for (Warp& warp : warps) {
    warp.rows = {registers + warp.index_in_block * register_rows, grid.literals.data()};
    warp.shared = reinterpret_cast<std::byte*>(shared);
    warp.local = reinterpret_cast<std::byte*>(local + warp.index_in_block * local_rows);
  }
}

void Block::cast_vote(int barrier, BarrierVote::Kind kind, const Warp& warp) {
  OpenVote& vote = votes_[barrier];
  vote.tally.kind = kind;
  vote.tally.agreeing += std::popcount(warp.agreeing_lanes & warp.paths.alive);
  vote.tally.voting += std::popcount(warp.paths.alive);
  vote.warps.push_back(warp.index_in_block);
}

void Block::close_vote(const Warp& warp) {
  for (auto& [barrier, vote] : votes_) {
    if (std::find(vote.warps.begin(), vote.warps.end(), warp.index_in_block) == vote.warps.end()) continue;
    for (const int member : vote.warps) warps[member].outcome = vote.tally;
    vote.tally = {};
    vote.warps.clear();
  }
}

}  // namespace warpsim::sass
