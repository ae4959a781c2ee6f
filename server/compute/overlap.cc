#include "server/compute/overlap.h"

#include <algorithm>
#include <vector>

namespace vnpu::compute {
namespace {

// The bytes written so far, among those that both operands span.
class WrittenBytes {
 public:
  explicit WrittenBytes(Range window) : window_(window), marks_(window.end - window.begin) {}

  void Add(const std::vector<Range>& pieces) {
    for (const Range piece : pieces) std::ranges::fill(MarksOf(piece), 1);
  }

  std::optional<Range> FirstIn(const std::vector<Range>& pieces) {
    for (const Range piece : pieces) {
      const std::span<uint8_t> marks = MarksOf(piece);
      const auto first = std::ranges::find(marks, 1);
      if (first == marks.end()) continue;
      const int64_t begin = window_.begin + (&*first - marks_.data());
      return Range{begin, begin + (std::find(first, marks.end(), 0) - first)};
    }
    return std::nullopt;
  }

 private:
  std::span<uint8_t> MarksOf(Range piece) {
    const int64_t begin = std::clamp(piece.begin, window_.begin, window_.end);
    const int64_t end = std::clamp(piece.end, window_.begin, window_.end);
    return std::span(marks_).subspan(begin - window_.begin, end - begin);
  }

  Range window_;
  std::vector<uint8_t> marks_;
};

// Footprints have their repeats at the inner level.
int64_t RepeatsOf(const Plan& plan) {
  const Footprints& footprints = plan.uses[0].footprints;
  return footprints.empty() ? plan.layouts[0].sweep.total() : footprints[0].inner.count;
}

void PiecesOfRepeat(const Plan& plan, int operand, int64_t repeat, std::vector<Range>& pieces) {
  const int64_t offset = plan.instruction.operands[operand].offset;
  pieces.clear();
  if (plan.uses[operand].footprints.empty()) {
    plan.layouts[operand].TraceRepeat(offset, repeat, pieces);
  }
  for (const Footprint& footprint : plan.uses[operand].footprints) {
    const int64_t begin = offset + footprint.start + repeat * footprint.inner.stride;
    pieces.push_back({begin, begin + footprint.bytes});
  }
}

// Operands of different shapes cannot coincide, and kernels rightly narrow or reduce in place.
bool HasShapeOfDestination(const Plan& plan, int operand) {
  const Footprints& to = plan.uses[0].footprints;
  const Footprints& from = plan.uses[operand].footprints;
  if (!to.empty()) return to.size() == 1 && to[0].bytes == from[0].bytes;
  return plan.layouts[0].lane_bits == plan.layouts[operand].lane_bits &&
         plan.layouts[0].sweep.width == plan.layouts[operand].sweep.width;
}

// The usual case, which needs no walk: every repeat is in place, and clear of the next.
bool IsPlainlyInPlace(const Plan& plan, int operand) {
  const Layout& to = plan.layouts[0];
  const Layout& from = plan.layouts[operand];
  return to.sweep.rows == 1 && to.sweep.repeats > 0 &&
         plan.instruction.operands[0].offset == plan.instruction.operands[operand].offset &&
         to.block_step == from.block_step && to.repeat_step == from.repeat_step &&
         to.repeat_step >= (kRepeatBlocks - 1) * to.block_step + kBlockBytes;
}

bool Accumulates(const Plan& plan, Sharing sharing, int operand) {
  const Instruction& instruction = plan.instruction;
  return sharing == Sharing::kAccumulating && operand == 2 && instruction.Has(kMasked) &&
         plan.TypeOf(0) != DataType::kInt16 &&
         (instruction.operands[0].stride == 0 || instruction.operands[2].stride == 0);
}

template <typename... Args>
Breach Overlap(Range shared, fmt::format_string<Args...> format, Args... args) {
  return {FindingKind::kOverlap, fmt::vformat(format, fmt::make_format_args(args...)), shared};
}

std::optional<Breach> FindOverlapWith(const Plan& plan, Sharing sharing, int operand,
                                      Range window) {
  const bool same_shape = HasShapeOfDestination(plan, operand);
  if (same_shape && IsPlainlyInPlace(plan, operand)) return std::nullopt;
  // A destination that is read as well cannot also hold a source of another type.
  const bool must_be_apart = !same_shape && plan.layouts[0].read;
  const int64_t repeats = Accumulates(plan, sharing, operand) ? 1 : RepeatsOf(plan);
  WrittenBytes written(window);
  std::vector<Range> reads;
  std::vector<Range> writes;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    PiecesOfRepeat(plan, operand, repeat, reads);
    PiecesOfRepeat(plan, 0, repeat, writes);
    if (const std::optional<Range> shared = written.FirstIn(reads)) {
      return Overlap(*shared,
                     "repeat {} reads bytes of operand {} that an earlier repeat has written",
                     repeat, operand);
    }
    written.Add(writes);
    if (!must_be_apart && (!same_shape || reads == writes)) continue;
    if (const std::optional<Range> shared = written.FirstIn(reads)) {
      return Overlap(*shared, "the destination overlaps operand {}{}", operand,
                     same_shape ? " in part; in a repeat, they must coincide or be apart"
                                : ", which has another type");
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Breach> FindOverlap(const Plan& plan, Sharing sharing) {
  const Extent to = plan.ExtentOf(0);
  for (int operand = 1; operand < kMaxOperands; ++operand) {
    const Extent from = plan.ExtentOf(operand);
    const Range window = {std::max(to.begin, from.begin), std::min(to.end, from.end)};
    if (window.begin >= window.end || from.data_dependent) continue;
    if (sharing == Sharing::kNone) return Overlap(window, "the destination overlaps its source");
    if (auto breach = FindOverlapWith(plan, sharing, operand, window)) return breach;
  }
  return std::nullopt;
}

}  // namespace vnpu::compute
