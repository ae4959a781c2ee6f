#include "vnpu/ascendc/vector_dequant.h"

#include <cstdint>

#include "common/isa/chip.h"
#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/sync.h"

namespace vnpu::ascendc {
namespace {

// The register's low 14 bits hold a table's address, in blocks.
constexpr uint64_t kTableAddressBits = 0x3fff;

}  // namespace

uint64_t PackScale(float scale, int16_t offset, bool is_signed) {
  return BitsOf(scale) | (BitsOf(offset) & 0x1ff) << 37 | BitsOf(is_signed) << 46;
}

void SetScaleTable(Operand table, const AscendC::VdeqInfo& entries, Line line) {
  if (table.offset % AlignmentOf(Memory::UB) != 0) {
    Fault(FindingKind::kMisaligned, "a table of scales must start on a 32-byte block", line);
  }
  CurrentVectorState().deq_scale = table.offset / AlignmentOf(Memory::UB);
  table.type = DataType::kUint64;
  for (int i = 0; i < AscendC::VDEQ_TENSOR_SIZE; ++i, table.offset += sizeof(uint64_t)) {
    WriteScalar(table,
                PackScale(entries.vdeqScale[i], entries.vdeqOffset[i], entries.vdeqSignMode[i]),
                line);
  }
  PostHandoff(Event::S_V, line);
}

Operand ScaleTable() {
  const auto block = static_cast<int64_t>(CurrentVectorState().deq_scale & kTableAddressBits);
  return {
      .offset = block * AlignmentOf(Memory::UB), .memory = Memory::UB, .type = DataType::kUint64};
}

}  // namespace vnpu::ascendc
