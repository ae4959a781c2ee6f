#include "vnpu/ascendc/cube/load.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/call_check.h"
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
  const CallCheck check("LoadData", line);
  const bool repeats = how.repeatTimes > 1;
  PostWith(
      CubeOp::kLoadData, {to, Advanced(from, int64_t{how.startIndex} * kFractalBytes)},
      LoadDataArguments{.count = check.Fit("repeatTimes", how.repeatTimes, UINT8_MAX),
                        .source_stride = check.Fit("srcStride", how.srcStride, UINT16_MAX, repeats),
                        .destination_gap = check.Fit("dstGap", how.dstGap, UINT16_MAX, repeats),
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
  const CallCheck check("LoadDataWithTranspose", line);
  const bool repeats = how.repeatTimes > 1;
  PostWith(
      CubeOp::kLoadData, {to, Advanced(from, how.startIndex * square)},
      LoadDataArguments{.count = check.Fit("repeatTimes", how.repeatTimes, UINT8_MAX),
                        .source_stride = check.Fit("srcStride", how.srcStride, UINT16_MAX, repeats),
                        .destination_gap = check.Fit("dstGap", how.dstGap, UINT16_MAX, repeats),
                        .fractal_gap = check.Fit("dstFracGap", how.dstFracGap, UINT16_MAX,
                                                 square > kFractalBytes),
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
