#include "vnpu/ascendc/cube/layout_copy.h"

#include <fmt/core.h>

#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/call_check.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/cube_arguments.h"

namespace vnpu::ascendc {
namespace {
constexpr int64_t kMostMatrices = 4095;

AscendC::Nz2NdParamsFull Narrowed(const AscendC::Nz2NdParamsFull& how, const CallCheck& check) {
  const auto matrices = static_cast<int>(check.Fit("ndNum", how.ndNum, kMostMatrices));
  const auto fit = [&](const char* field, int value, bool has_effect) {
    return static_cast<int>(check.Fit(field, value, UINT16_MAX, has_effect && matrices > 0));
  };
  return {matrices,
          fit("nValue", how.nValue, true),
          fit("dValue", how.dValue, true),
          fit("srcNdMatrixStride", how.srcNdMatrixStride, matrices > 1),
          fit("srcNStride", how.srcNStride, how.dValue > kFractalRows),
          fit("dstDStride", how.dstDStride, how.nValue > 1),
          fit("dstNdMatrixStride", how.dstNdMatrixStride, matrices > 1)};
}

}  // namespace

void PostNdToNz(const Operand& to, const Operand& from, const AscendC::Nd2NzParams& how,
                Line line) {
  const CallCheck check("DataCopy", line);
  const int64_t matrices = check.Fit("ndNum", how.ndNum, kMostMatrices);
  const auto fit = [&](const char* field, int value, bool has_effect) {
    return check.Fit(field, value, UINT16_MAX, has_effect && matrices > 0);
  };
  const int64_t size = SizeOf(to.type);
  const NdToNzArguments matrix{
      .rows = fit("nValue", how.nValue, true),
      .columns = fit("dValue", how.dValue, true),
      .source_stride = fit("srcDValue", how.srcDValue, how.nValue > 1),
      .column_stride = fit("dstNzC0Stride", how.dstNzC0Stride, how.dValue * size > kBlockBytes),
      .row_stride = fit("dstNzNStride", how.dstNzNStride, how.nValue > 1)};
  const int64_t to_step = fit("dstNzMatrixStride", how.dstNzMatrixStride, matrices > 1) * size;
  const int64_t from_step = fit("srcNdMatrixStride", how.srcNdMatrixStride, matrices > 1) * size;
  for (int64_t i = 0; i < matrices; ++i) {
    PostWith(CubeOp::kNdToNz, {Advanced(to, i * to_step), Advanced(from, i * from_step)}, matrix,
             line);
  }
}

// As on the device, it is a plain copy for each column.
void PostNzToNd(const Operand& to, const Operand& from, const AscendC::Nz2NdParamsFull& given,
                Line line) {
  const AscendC::Nz2NdParamsFull how = Narrowed(given, CallCheck("DataCopy", line));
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
