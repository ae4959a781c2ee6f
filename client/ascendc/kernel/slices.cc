// DataCopy with SliceInfo: one plain copy for each piece.
#include <fmt/core.h>

#include <span>

#include "client/ascendc/kernel/buffers.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/copy.h"

namespace vnpu::ascendc {
namespace {

template <typename... Args>
[[noreturn]] void RefuseSlices(Line line, fmt::format_string<Args...> format, Args... args) {
  Fault(FindingKind::kBadArgument, fmt::vformat(format, fmt::make_format_args(args...)), line);
}

// The pieces of one side, numbered with the innermost dimension varying fastest.
class Pieces {
 public:
  Pieces(const Slice& slice, uint32_t dimensions, Line line)
      : first_(slice.tensor), dimensions_(dimensions) {
    int64_t unit = SizeOf(first_.type);  // Bytes in one step of the dimension.
    for (uint32_t i = 0; i < dimensions; ++i) {
      const AscendC::SliceInfo& info = slice.dimensions[i];
      if (i == 0 ? info.burstLen == 0 : info.burstLen != 1) {
        RefuseSlices(line, "burstLen is {} in dimension {}; it must be {}", info.burstLen, i,
                     i == 0 ? "at least 1" : "1 beyond the first");
      }
      const int64_t length = i == 0 ? info.burstLen * kBlockBytes / unit : 1;
      const int64_t period = length + info.stride;
      const int64_t span = int64_t{info.endIndex} + 1 - info.startIndex;
      if (span < length || (span + info.stride) % period != 0) {
        RefuseSlices(line,
                     "the slice from {} to {} is no whole number of pieces of {} with gaps of {}",
                     info.startIndex, info.endIndex, length, info.stride);
      }
      first_.offset += info.startIndex * unit;
      axes_[i] = {.pieces = (span + info.stride) / period, .bytes_apart = period * unit};
      count_ *= axes_[i].pieces;
      unit *= info.shapeValue != 0 ? info.shapeValue : slice.shape.shape[i];
      if (unit == 0 && i + 1 < dimensions) {
        RefuseSlices(line, "dimension {} has no size; give shapeValue, or call SetShapeInfo", i);
      }
    }
  }

  int64_t count() const { return count_; }

  Operand operator[](int64_t number) const {
    Operand piece = first_;
    for (const Axis& axis : std::span(axes_, dimensions_)) {
      piece.offset += number % axis.pieces * axis.bytes_apart;
      number /= axis.pieces;
    }
    return piece;
  }

 private:
  struct Axis {
    int64_t pieces;
    int64_t bytes_apart;
  };

  Operand first_;
  uint32_t dimensions_;
  Axis axes_[AscendC::K_MAX_DIM] = {};
  int64_t count_ = 1;
};

}  // namespace

void PostSliceCopy(const Slice& to, const Slice& from, uint32_t dimensions, Line line) {
  if (dimensions == 0 || dimensions > AscendC::K_MAX_DIM) {
    RefuseSlices(line, "dimValue is {}; it must be from 1 to {}", dimensions, AscendC::K_MAX_DIM);
  }
  const Pieces targets(to, dimensions, line);
  const Pieces sources(from, dimensions, line);
  const uint32_t blocks = from.dimensions[0].burstLen;
  if (to.dimensions[0].burstLen != blocks || targets.count() != sources.count()) {
    RefuseSlices(line, "the source has {} pieces of {} blocks, but the destination {} of {}",
                 sources.count(), blocks, targets.count(), to.dimensions[0].burstLen);
  }
  for (int64_t i = 0; i < sources.count(); ++i) {
    PostCopy(targets[i], sources[i], blocks * kBlockBytes, line);
  }
}

}  // namespace vnpu::ascendc
