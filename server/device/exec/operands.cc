#include "server/device/exec/operands.h"

namespace vnpu::device {

std::vector<Range> FootprintOf(const Work& work, int operand) {
  if (work.regions[operand] == nullptr) return {};
  if (!work.extents[operand].sparse) return {work.RangeOf(operand)};
  std::vector<compute::Range> traced;
  compute::Trace(work.instruction, operand, BuffersOf(work), traced);
  std::vector<Range> ranges;
  ranges.reserve(traced.size());
  for (const auto [begin, end] : traced) ranges.push_back({begin, end});
  return ranges;
}

}  // namespace vnpu::device
