#include "vnpu/ascendc/cube/layout_copy.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/cube_arguments.h"

namespace vnpu::ascendc {
namespace {}  // namespace

void PostNdToNz(const Operand& to, const Operand& from, const AscendC::Nd2NzParams& how,
                Line line) {
  const int64_t size = SizeOf(to.type);
  const NdToNzArguments matrix{.rows = how.nValue,
                               .columns = how.dValue,
                               .source_stride = how.srcDValue,
                               .column_stride = how.dstNzC0Stride,
                               .row_stride = how.dstNzNStride};
  for (int64_t i = 0; i < how.ndNum; ++i) {
    PostWith(CubeOp::kNdToNz,
             {Advanced(to, i * how.dstNzMatrixStride * size),
              Advanced(from, i * how.srcNdMatrixStride * size)},
             matrix, line);
  }
}

// As on the device, it is a plain copy for each column.
void PostNzToNd(const Operand& to, const Operand& from, const AscendC::Nz2NdParamsFull& how,
                Line line) {
  constexpr int kWidth = kFractalRows;
  if (how.dValue % kWidth != 0) {
    Fault(FindingKind::kBadArgument,
          fmt::format("DataCopy: dValue is {}; it must be a multiple of {}", how.dValue, kWidth),
          line);
  }
  const int64_t size = SizeOf(to.type);
  const AscendC::DataCopyExtParams rows(how.nValue, kWidth * size, 0,
                                        (how.dstDStride - kWidth) * size, 0);
  for (int64_t i = 0; i < how.ndNum; ++i) {
    for (int64_t column = 0; column < how.dValue / kWidth; ++column) {
      const int64_t source =
          (i * how.srcNdMatrixStride * kWidth + column * how.srcNStride) * kWidth;
      PostPaddedCopy(Advanced(to, (i * how.dstNdMatrixStride + column * kWidth) * size),
                     Advanced(from, source * size), rows, {}, line);
    }
  }
}

void PostCubeFill(const Operand& to, int64_t pieces, int64_t length, int64_t gap, uint64_t bits,
                  Line line) {
  PostWith(CubeOp::kFill, {to}, FillArguments{pieces, length, gap}, line, bits);
}

void PostTableCopy(const Operand& to, const Operand& from, const AscendC::DataCopyParams& how,
                   Line line) {
  const int64_t unit = AlignmentOf(to.memory);
  const int64_t bytes = how.blockLen * unit;
  const int64_t source_stride = bytes + how.srcStride * kBlockBytes;
  if (to.type == from.type) {
    Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
    copy.repeat = how.blockCount;
    copy.count = bytes;
    copy.operands[0] = to;
    copy.operands[1] = from;
    copy.operands[0].stride = bytes + how.dstStride * unit;
    copy.operands[1].stride = source_stride;
    return Post(copy, line);
  }
  // The length counts the source's bytes.
  const LoadBiasArguments bias{bytes / SizeOf(from.type)};
  const int64_t stride = bias.count * SizeOf(to.type) + how.dstStride * unit;
  for (int64_t i = 0; i < how.blockCount; ++i) {
    PostWith(CubeOp::kLoadBias, {Advanced(to, i * stride), Advanced(from, i * source_stride)}, bias,
             line);
  }
}

}  // namespace vnpu::ascendc
