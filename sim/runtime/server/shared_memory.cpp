#include "runtime/server/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "support/error.h"

namespace warpsim::runtime {
namespace {

// Linux puts neither programs, heaps nor libraries here. Processes that run at the same time take a window each.
constexpr Address kFirstWindow = 0x2000'0000'0000;
constexpr std::uint64_t kWindowBytes = std::uint64_t{1} << 38;
constexpr int kWindows = 128;
constexpr std::uint64_t kSharedAlignment = 512;

std::uint64_t system_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

SharedMemory::SharedMemory() : file_(memfd_create("warpsim", MFD_CLOEXEC)) {
  const std::uint64_t bytes =
      std::bit_floor(std::min({kWindowBytes, system_limit(RLIMIT_FSIZE), system_limit(RLIMIT_AS) / 8}));
  const bool sized = ftruncate(file_.get(), static_cast<off_t>(bytes)) == 0;
  for (int i = 0; sized && i < kWindows; ++i) {
    window_ = {kFirstWindow + i * kWindowBytes, bytes};
    void* wanted = reinterpret_cast<void*>(window_.start);
    void* at = mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file_.get(), 0);
    if (at == wanted) return;
    if (at != MAP_FAILED) munmap(at, bytes);
  }
  throw InputError({"exec"}, "there is no room for the program's pinned or managed memory",
                   "lift `ulimit -v` and `ulimit -f`");
}

SharedMemory::~SharedMemory() { munmap(reinterpret_cast<void*>(window_.start), window_.bytes); }

/// After the last allocation if it fits there, so that a stale pointer keeps faulting; else in the first hole.
Address SharedMemory::allocate(std::uint64_t bytes) {
  if (bytes > window_.bytes) return 0;
  const std::uint64_t taken = round_up(bytes, kSharedAlignment) + kSharedAlignment;
  const Address window_end = window_.start + window_.bytes;
  Address start = ends_.empty() ? window_.start : ends_.rbegin()->second;
  if (start + taken > window_end) {
    start = window_.start;
    for (auto next = ends_.begin(); next != ends_.end() && start + taken > next->first; ++next) start = next->second;
    if (start + taken > window_end) return 0;
  }
  ends_[start] = start + taken;
  return start;
}

void SharedMemory::release(Address start) {
  const auto found = ends_.find(start);
  if (found == ends_.end()) return;
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(start - window_.start),
            static_cast<off_t>(found->second - start));
  ends_.erase(found);
}

}  // namespace warpsim::runtime
