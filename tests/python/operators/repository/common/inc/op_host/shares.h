#pragma once

#include <cstdint>

constexpr int64_t kMostBlocks = 2 * 2;

// How many of `elements` the block with this index gets, in whole rows of `unit` but for the last.
int64_t ShareOf(int64_t block, int64_t blocks, int64_t elements, int64_t unit);
