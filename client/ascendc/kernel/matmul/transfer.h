// A vector core's copies between UB and GM, through which Matmul reaches its tensors in UB.
#pragma once

#include <cstdint>

#include "client/ascendc/kernel/matmul/work.h"
#include "vnpu/ascendc/matmul/object.h"

namespace vnpu::ascendc::matmul {

// The whole tensor, which V may have written and may then overwrite.
void CopyFromUb(const Operand& to, const Place& from, Line line);

// These are not waited for.
void CopyToUb(const Operand& to, const Operand& from, int64_t bytes, Line line);
// From a tile that stands alone, to its place in `to`.
void CopyTileToUb(const Target& to, const Operand& from, const Tile& tile, Line line);

}  // namespace vnpu::ascendc::matmul
