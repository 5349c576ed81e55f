#pragma once

#include "sass/lanes.h"

namespace warpsim::sass {

/// Transposes an 8 x 8 matrix of 16-bit elements, of which each lane holds two neighbours in a row.
inline Row transposed(const Row& matrix) {
  const auto element = [&](int row, int column) { return matrix[4 * row + column / 2] >> 16 * (column % 2) & 0xffff; };
  Row result;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    result[lane] = element(2 * (lane % 4), lane / 4) | element(2 * (lane % 4) + 1, lane / 4) << 16;
  }
  return result;
}

}  // namespace warpsim::sass
