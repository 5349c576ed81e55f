#include "sass/row_arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace warpsim::sass {

RowArena::~RowArena() {
  for (const std::span<Row> chunk : chunks_) munmap(chunk.data(), chunk.size_bytes());
}

Row* RowArena::take(std::size_t rows) {
  // A small launch stays in the first chunk, and never pays for clearing a huge page.
  constexpr std::size_t kFirstChunkRows = (256 << 10) / sizeof(Row);
  constexpr std::size_t kChunkRows = (64 << 20) / sizeof(Row);
  if (rows > free_.size()) {
    const std::size_t count = std::max(rows, chunks_.empty() ? kFirstChunkRows : kChunkRows);
    void* at =
        mmap(nullptr, count * sizeof(Row), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (at == MAP_FAILED) throw std::bad_alloc();
    if (dense_ && !chunks_.empty()) madvise(at, count * sizeof(Row), MADV_HUGEPAGE);
    free_ = chunks_.emplace_back(static_cast<Row*>(at), count);
  }
  Row* taken = free_.data();
  free_ = free_.subspan(rows);
  return taken;
}

}  // namespace warpsim::sass
