// The vector calls that are more than one plain instruction.
#include "vnpu/ascendc/vector.h"

#include "client/ascendc/kernel/architectures.h"
#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/call_check.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc {
namespace {

// Between NCHW and NHWC. A tile of scratch space is 16 blocks, or 32 for an 8-bit type.
void CheckTransposition(const Instruction& transpose, const AscendC::TransposeParamsExt& params,
                        int64_t tiles, int64_t scratch_bytes, Line line) {
  constexpr int64_t kMostSize = 4095;
  const int64_t size = SizeOf(transpose.operands[0].type);
  const int64_t plane = int64_t{params.hSize} * params.wSize;
  if (params.nSize == 0 || params.cSize == 0 || plane == 0) return;
  const CallCheck check(transpose, line);
  check.RequireOnA2(params.cSize <= kMostSize && plane <= kMostSize,
                    "cSize is {} and hSize * wSize is {}; each must be at most {}", params.cSize,
                    plane, kMostSize);
  check.RequireOnA2(plane * size % kBlockBytes == 0,
                    "hSize * wSize is {}; it must fill a multiple of {} bytes", plane, kBlockBytes);
  const int64_t needed = tiles * (size == 1 ? 32 : 16) * kBlockBytes;
  check.RequireOnA2(scratch_bytes >= needed,
                    "its scratch space has {} bytes, but it needs at least {}", scratch_bytes,
                    needed);
}

}  // namespace

Line CallersLine() { return KernelCore::Current().CurrentPath().line.value_or(Line()); }

void OrderAfterReduceSum(Line line) {
  if (Architecture() != kAtlasA2) return;
  for (const Event event : {Event::V_S, Event::S_V, Event::S_MTE3}) PostHandoff(event, line);
}

Operand BitsAtCompareRegister(Line line) {
  Operand bits;
  bits.memory = Memory::UB;
  bits.offset = static_cast<uint32_t>(ReadRegister(VectorRegister::kCompareLow, line));
  return bits;
}

void Transpose(const Operand& dst, const Operand& src, const AscendC::TransposeParamsExt& params,
               Line line, int64_t scratch_bytes) {
  using AscendC::TransposeType;
  Instruction transpose = VectorCall(VectorOp::kTranspose, line).With(dst).With(src).instruction();
  const auto shape = [&](uint32_t matrices, uint64_t rows, uint64_t columns) {
    transpose.repeat = matrices;
    transpose.mask[0] = rows;
    transpose.mask[1] = columns;
  };
  const uint64_t plane = uint64_t{params.hSize} * params.wSize;
  switch (params.transposeType) {
    case TransposeType::TRANSPOSE_TYPE_NONE:
      return;  // Documented to do nothing.
    case TransposeType::TRANSPOSE_ND2ND_B16:
      transpose.op = static_cast<uint8_t>(VectorOp::kTranspose16x16);
      transpose.count = int64_t{16} * 16;
      break;
    case TransposeType::TRANSPOSE_NCHW2NHWC:
      shape(params.nSize, params.cSize, plane);
      CheckTransposition(transpose, params, params.cSize + 2, scratch_bytes, line);
      break;
    case TransposeType::TRANSPOSE_NHWC2NCHW:
      shape(params.nSize, plane, params.cSize);
      CheckTransposition(transpose, params, 2 * params.cSize + 1, scratch_bytes, line);
      break;
    default:
      NotImplemented("Transpose with this transposeType", line);
  }
  Post(transpose, line);
}

// Works on one repeat at a time, so it needs less scratch space than the manual demands.
void Interpolate(const Interpolation& call, Mask mask, Line line) {
  constexpr int64_t kRepeatBytes = 256;
  const auto at = [](Operand operand, int64_t bytes) {
    operand.offset += bytes;
    return operand;
  };
  const auto barrier = [&] { PostBarrier(PIPE_V, line.ByLibrary()); };
  const int64_t element = SizeOf(call.dst.type);
  const CallCheck check("BilinearInterpolation", line);
  check.RequireOnA2(call.horizontal_repeats > 0 && call.vertical_repeats > 0,
                    "hRepeat is {} and vRepeat is {}; each must be at least 1",
                    call.horizontal_repeats, call.vertical_repeats);
  check.RequireOnA2(call.vertical_repeats <= 1 || call.dst_row_elements >= 128,
                    "vROffset is {}; it must be at least 128", call.dst_row_elements);
  const Operand& gathered = call.scratch;
  const Operand spread = at(call.scratch, kRepeatBytes);  // A block for each weight.
  for (int64_t i = 0; i < int64_t{call.vertical_repeats} * call.horizontal_repeats; ++i) {
    const int64_t weight = call.weight_per_block ? i * 8 : i;
    VectorCall(VectorOp::kGatherb, line)
        .With(gathered)
        .With(call.src)
        .With(at(call.offsets, i * 32))
        .Unmasked(1);
    // Brcb reads from the start of a block, which holds the weights of two repeats of it.
    VectorCall(VectorOp::kBrcb, line)
        .With(spread)
        .With(at(call.weights, weight / 16 * 32))
        .Unmasked(weight % 16 / 8 + 1);
    barrier();
    const Operand row = at(call.dst, i / call.horizontal_repeats * call.dst_row_elements * element);
    const bool starts_row = i % call.horizontal_repeats == 0;
    VectorCall(VectorOp::kMul, line)
        .With(starts_row ? row : gathered, starts_row ? call.dst_block_stride : 1)
        .With(gathered)
        .With(at(spread, weight % 16 * 32), call.weight_per_block ? 1 : 0)
        .Repeat(mask, 1);
    barrier();
    if (starts_row) continue;
    VectorCall(VectorOp::kAdd, line)
        .With(row, call.dst_block_stride)
        .With(row, call.dst_block_stride)
        .With(gathered)
        .Repeat(mask, 1);
    barrier();
  }
}

uint64_t GatherMask(const Operand& dst, const Operand& src, const Operand& pattern,
                    uint8_t built_in, bool counted, uint32_t count,
                    const AscendC::GatherMaskParams& params, Line line) {
  AscendC::SetMaskNorm();
  if (counted) AscendC::ResetMask();
  if (counted && count == 0) return 0;
  Instruction gather = VectorCall(VectorOp::kGatherMask, line)
                           .With(dst)
                           .With(src, params.src0BlockStride, params.src0RepeatStride)
                           .With(pattern, 1, params.src1RepeatStride)
                           .Mode(built_in)
                           .instruction();
  gather.count = counted ? count : 0;
  const CallCheck check(gather, line);
  gather.repeat = check.Fit("repeatTimes", params.repeatTimes, UINT16_MAX);
  const bool repeats = gather.repeat > 1;
  Operand* operands = gather.operands;
  operands[1].block_stride = check.Fit("src0BlockStride", params.src0BlockStride, UINT8_MAX);
  operands[1].stride = check.Fit("src0RepeatStride", params.src0RepeatStride, UINT16_MAX, repeats);
  operands[2].stride =
      check.Fit("src1RepeatStride", params.src1RepeatStride, UINT8_MAX, repeats && built_in == 0);
  return Evaluate(gather, line);
}

}  // namespace vnpu::ascendc
