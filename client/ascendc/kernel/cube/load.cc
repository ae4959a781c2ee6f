#include "vnpu/ascendc/cube/load.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/cube_arguments.h"
#include "common/isa/names.h"

namespace vnpu::ascendc {

void PostLoad(const Operand& to, const Operand& from, const AscendC::LoadData2DParams& how,
              Line line) {
  // The path from GM ignores the request.
  const bool transpose = how.ifTranspose && from.memory != Memory::GM;
  if (transpose && SizeOf(to.type) != 2) {
    Fault(FindingKind::kBadArgument,
          fmt::format("LoadData: ifTranspose needs a 16-bit type, not {}; LoadDataWithTranspose "
                      "takes the others",
                      Name(to.type)),
          line);
  }
  PostWith(CubeOp::kLoadData, {to, Advanced(from, int64_t{how.startIndex} * kFractalBytes)},
           LoadDataArguments{.count = how.repeatTimes,
                             .source_stride = how.srcStride,
                             .destination_gap = how.dstGap,
                             .transpose = transpose,
                             .descending = how.addrMode != 0},
           line);
}

void PostLoad(const Operand& to, const Operand& from, const AscendC::LoadData2dTransposeParams& how,
              Line line) {
  if (to.type == DataType::kInt4 && to.memory == Memory::L0A) {
    Fault(FindingKind::kBadArgument, "LoadDataWithTranspose: only L0B takes int4", line);
  }
  const int64_t square = FractalsInSquare(to.type) * kFractalBytes;
  PostWith(CubeOp::kLoadData, {to, Advanced(from, how.startIndex * square)},
           LoadDataArguments{.count = how.repeatTimes,
                             .source_stride = how.srcStride,
                             .destination_gap = how.dstGap,
                             .fractal_gap = how.dstFracGap,
                             .transpose = true,
                             .descending = how.addrMode != 0},
           line);
}

void PostSparseLoad(const Operand& to, const Operand& from, const Operand& indices,
                    const AscendC::LoadData2DParams& how, Line line) {
  const int64_t skipped = int64_t{how.startIndex} * kFractalBytes;
  PostWith(CubeOp::kLoadDataWithSparse,
           {to, Advanced(from, skipped), Advanced(indices, skipped / kBytesPerIndexByte)},
           LoadSparseArguments{how.repeatTimes}, line);
}

}  // namespace vnpu::ascendc
