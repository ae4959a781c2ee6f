#include "vnpu/ascendc/vector_sort.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "common/isa/vector_arguments.h"
#include "vnpu/ascendc/element.h"
#include "vnpu/ascendc/vector_call.h"

namespace vnpu::ascendc {

void PostSort32(const Operand& to, const Operand& scores, const Operand& indices, int64_t repeats,
                Line line) {
  PostWith(VectorOp::kSort32, {to, scores, indices}, Sort32Arguments{repeats}, line);
}

void PostMerge(const Operand& to, const Operand (&lists)[AscendC::MRG_SORT_ELEMENT_LEN],
               const AscendC::MrgSort4Info& how, Line line) {
  if (KernelCore::Current().is_cube()) return;
  if (how.validBit != 3 && how.validBit != 7 && how.validBit != 15) {
    Fault(FindingKind::kBadArgument,
          fmt::format("MrgSort: validBit is {}; it must be 3, 7 or 15", how.validBit), line);
  }
  const std::span used = std::span(lists).first(std::popcount(how.validBit));
  // One operand spans all the lists, which may be in tensors of their own.
  Operand all = std::ranges::min(used, {}, &Operand::offset);
  all.limit = std::ranges::max(used, {}, &Operand::limit).limit;
  MrgSortArguments merge{.repeats = how.repeatTimes,
                         .stop_when_exhausted = how.ifExhaustedSuspension};
  for (int i = 0; const Operand& list : used) {
    RequireBuffer(list, line);
    if (list.offset % kSortPairBytes != 0) {
      Fault(FindingKind::kMisaligned,
            fmt::format("MrgSort: a list starts at byte {} of ub, which is no multiple of {}",
                        list.offset, kSortPairBytes),
            line);
    }
    merge.starts[i] = (list.offset - all.offset) / kSortPairBytes;
    merge.lengths[i] = how.elementLengths[i];
    ++i;
  }
  if (merge.stop_when_exhausted) merge.repeats = std::min<int64_t>(merge.repeats, 1);
  PostWith(VectorOp::kMrgSort, {to, all}, merge, line);
}

}  // namespace vnpu::ascendc

void AscendC::GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth,
                               vnpu::ascendc::Line line) {
  uint64_t counts = vnpu::ascendc::ReadRegister(vnpu::VectorRegister::kMerged, line);
  for (uint16_t* count : {&first, &second, &third, &fourth}) {
    *count = static_cast<uint16_t>(counts);
    counts >>= 16;
  }
}
