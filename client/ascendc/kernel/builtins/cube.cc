#include <cstdint>

#include "common/isa/chip.h"
#include "vnpu/ascendc/builtins/cube_forms.h"
#include "vnpu/ascendc/builtins/system.h"

namespace vnpu::ascendc {

void PostResultCopy(const Operand& to, const Operand& from, const ResultCopy& how,
                    const Caller& caller) {
  const auto& [n, m, dst_stride, src_stride, unit_flag, conversion, relu, channel_split,
               row_major] = how;
  CheckField(caller, "conversion", conversion, UINT8_MAX);
  AscendC::DataCopyCO12DstParams params(
      VNPU_FIELD(n), VNPU_FIELD(m), VNPU_FIELD(dst_stride), VNPU_FIELD(src_stride),
      static_cast<QuantMode_t>(conversion), VNPU_FIELD(relu), channel_split, row_major);
  params.unitFlag = VNPU_FIELD(unit_flag);
  PostFixpipe(to, from, params, caller.line);
}

void PostProduct(uint64_t c, DataType c_type, const Operand& a, const Operand& b,
                 const Product& how, const Caller& caller) {
  const auto& [m, k, n, unit_flag, align_k, from_bias_table, from_zero, sparse] = how;
  AscendC::MmadParams params(VNPU_FIELD(m), VNPU_FIELD(n), VNPU_FIELD(k), VNPU_FIELD(unit_flag),
                             from_bias_table, from_zero);
  params.kDirectionAlign = align_k;
  PostMmad(LocalOperand(Memory::L0C, PointerTo(c & UINT32_MAX), c_type, caller), a, b,
           LocalOperand(Memory::BT, PointerTo(c >> 32), c_type, caller), params, sparse,
           caller.line);
}

void PostTableBursts(const CopyEnd& to, const CopyEnd& from, bool widen, int64_t bursts,
                     int64_t length, const Caller& caller) {
  const int64_t src_gap = from.gap;
  const int64_t dst_gap = to.gap;
  PostTableCopy(OperandOf(to, DataType::kFloat, caller),
                OperandOf(from, widen ? DataType::kHalf : DataType::kFloat, caller),
                {VNPU_FIELD(bursts), VNPU_FIELD(length), VNPU_FIELD_IF(bursts > 1, src_gap),
                 VNPU_FIELD_IF(bursts > 1, dst_gap)},
                caller.line);
}

void PostTableBytes(const CopyEnd& to, const CopyEnd& from, int64_t bytes, const Caller& caller) {
  CheckField(caller, "the size", bytes, UINT32_MAX);
  const int64_t unit = AlignmentOf(to.memory);
  PostTableBursts(to, from, false, 1, (bytes + unit - 1) / unit, caller);
}

void PostPatternFill(const CopyEnd& to, uint64_t shape, uint32_t pattern, const Caller& caller) {
  const auto field = [&](int index) { return static_cast<int64_t>(shape >> 16 * index & 0x7fff); };
  PostCubeFill(OperandOf(to, DataType::kUint32, caller), field(0), field(1), field(2), pattern,
               caller.line);
}

void SetImageRegister(uint64_t bits, AscendC::FmatrixMode side) {
  uint8_t pads[AscendC::PAD_SIZE];
  for (int i = 0; i < AscendC::PAD_SIZE; ++i) pads[i] = static_cast<uint8_t>(bits >> (32 + 8 * i));
  AscendC::SetFmatrix(bits >> 16 & 0xffff, bits & 0xffff, pads, side);
}

void SetFixpipeRegister(uint64_t bits, Line line) {
  CurrentPassiveRegisters().fixpipe = bits;
  const auto scales = static_cast<int64_t>(bits >> 8 & 0xff) * AlignmentOf(Memory::FB);
  SetFixpipeScales({.offset = scales, .memory = Memory::FB}, bits >> 63 != 0, line);
}

}  // namespace vnpu::ascendc
