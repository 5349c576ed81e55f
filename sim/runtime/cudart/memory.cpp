#include "runtime/cudart/memory.h"

#include <sys/mman.h>

#include <algorithm>

namespace warpsim::runtime {
namespace {

void map_at(Span span, int flags, int file) {
  void* wanted = pointer_to(span.start);
  if (mmap(wanted, span.bytes, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, file, 0) != wanted) {
    refuse(
        "the addresses for pinned and managed memory are not free in the program; lift any `ulimit -v`, and build "
        "without sanitizers");
  }
}

void upload(Address target, Address source, std::uint64_t bytes) {
  tell(request::Write{{target, bytes}});
  channel().send_bytes(pointer_to(source), bytes);
}

void download(Address target, Address source, std::uint64_t bytes) {
  tell(request::Read{{source, bytes}});
  channel().receive_bytes(pointer_to(target), bytes);
}

}  // namespace

Address ProgramMemory::allocate(std::uint64_t bytes, MemoryKind kind, unsigned flags) {
  if (bytes == 0) return 0;
  const bool shared = kind != MemoryKind::device;
  require(shared || bytes <= free_bytes(), Error::out_of_memory);
  if (shared && !shares_memory_) map_shared_memory();
  const Address start = ask(request::Allocate{bytes, shared});
  require(start != 0, Error::out_of_memory);
  regions_[start] = {{start, bytes}, kind, flags, start};
  if (!shared) device_bytes_ += bytes;
  return start;
}

void ProgramMemory::map_shared_memory() {
  const Span window = ask(request::ShareMemory());
  const int file = channel().receive_descriptor();
  map_at(window, MAP_SHARED, file);
  close(file);
  shares_memory_ = true;
}

void ProgramMemory::add_variable(Span span) {
  regions_.try_emplace(span.start, Region{span, MemoryKind::variable, 0, span.start});
}

void ProgramMemory::add_managed_variable(Span span) {
  const auto page_bytes = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  for (Address page = span.start / page_bytes * page_bytes; page < span.start + span.bytes; page += page_bytes) {
    if (variable_pages_.insert(page).second) map_at({page, page_bytes}, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  }
  exchanged_.push_back(regions_[span.start] = {span, MemoryKind::managed_variable, 0, span.start});
  download(span.start, span.start, span.bytes);
}

void ProgramMemory::register_host(Span span, unsigned flags) {
  require(span.start != 0 && span.bytes != 0);
  const auto above = regions_.lower_bound(span.start);
  const bool overlaps = above != regions_.end() && above->first < span.start + span.bytes;
  require(!overlaps && find(span.start) == nullptr, Error::already_registered);
  regions_[span.start] = {span, MemoryKind::registered, flags};
}

void ProgramMemory::release(Address start, std::initializer_list<MemoryKind> kinds, Error otherwise) {
  const auto found = regions_.find(start);
  require(found != regions_.end() && std::ranges::count(kinds, found->second.kind) != 0, otherwise);
  const Region region = found->second;
  regions_.erase(found);
  std::erase_if(exchanged_, [&](const Region& other) { return other.span.start == start; });
  if (region.kind == MemoryKind::device) device_bytes_ -= region.span.bytes;
  if (region.device_address != 0) tell(request::Release{region.device_address});
}

void ProgramMemory::release_all() {
  for (const auto& [start, region] : std::map(regions_)) {
    if (region.kind != MemoryKind::variable && region.kind != MemoryKind::managed_variable)
      release(start, {region.kind});
  }
}

const Region* ProgramMemory::find(Address address) const {
  const auto above = regions_.upper_bound(address);
  if (above == regions_.begin()) return nullptr;
  const Region& region = std::prev(above)->second;
  return address - region.span.start < region.span.bytes ? &region : nullptr;
}

Address ProgramMemory::device_address(Address host) {
  const Region* found = find(host);
  require(found != nullptr && found->on_host());
  Region& region = regions_[found->span.start];
  if (region.device_address == 0) {
    region.device_address = ask(request::Allocate{region.span.bytes, false});
    require(region.device_address != 0, Error::out_of_memory);
    exchanged_.push_back(region);
  }
  return region.device_address + (host - region.span.start);
}

std::uint64_t ProgramMemory::free_bytes() const { return device_facts().memory_bytes - device_bytes_; }

ProgramMemory::Place ProgramMemory::locate(Address address, std::uint64_t bytes) const {
  require(address != 0);
  for (const Region& region : exchanged_) {
    const std::uint64_t offset = address - region.device_address;
    if (offset < region.span.bytes) address = region.span.start + offset;
  }
  const Region* region = find(address);
  if (region == nullptr) return {address, true};
  require(region->kind == MemoryKind::registered || bytes <= region->span.start + region->span.bytes - address);
  return {address, region->on_host()};
}

bool ProgramMemory::is_known(Address address) const { return find(locate(address, 1).address) != nullptr; }

void ProgramMemory::copy(Address target, Address source, std::uint64_t bytes) {
  const Place to = locate(target, bytes);
  const Place from = locate(source, bytes);
  if (to.on_host && from.on_host) {
    std::memmove(pointer_to(to.address), pointer_to(from.address), bytes);
  } else if (to.on_host) {
    download(to.address, from.address, bytes);
  } else if (from.on_host) {
    upload(to.address, from.address, bytes);
  } else {
    tell(request::Copy{{to.address, bytes}, from.address});
  }
}

void ProgramMemory::fill(Span target, std::uint8_t value) {
  const Place to = locate(target.start, target.bytes);
  require(is_known(target.start));
  if (to.on_host) {
    std::memset(pointer_to(to.address), value, target.bytes);
  } else {
    tell(request::Fill{target, value});
  }
}

void ProgramMemory::before_launch() const {
  for (const Region& region : exchanged_) upload(region.device_address, region.span.start, region.span.bytes);
}

void ProgramMemory::after_launch() const {
  constexpr unsigned kReadOnly = 8;  // cudaHostRegisterReadOnly
  for (const Region& region : exchanged_) {
    if ((region.flags & kReadOnly) == 0) download(region.span.start, region.device_address, region.span.bytes);
  }
}

}  // namespace warpsim::runtime
