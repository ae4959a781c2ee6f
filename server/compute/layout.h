// Where the lanes of a vector operand lie. An instruction's extents, its trace and its loads and
// stores all come from here, so they cannot disagree.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/compute/extent.h"
#include "server/compute/kernels.h"

namespace vnpu::compute {

inline constexpr int kRepeatBlocks = 8;
inline constexpr int kRepeatBytes = kRepeatBlocks * kBlockBytes;
inline constexpr int kMaxLanes = kRepeatBytes;

constexpr int BitsOf(DataType type) { return type == DataType::kInt4 ? 4 : 8 * SizeOf(type); }

// A set of lanes of one repeat.
class LaneSet {
 public:
  LaneSet() = default;
  // The lanes below `lanes` whose bits are set.
  LaneSet(const uint64_t (&mask)[2], int lanes);
  static LaneSet First(int lanes);

  void Add(int lane) { words_[lane / 64] |= uint64_t{1} << lane % 64; }
  bool Has(int lane) const { return (words_[lane / 64] >> lane % 64 & 1) != 0; }
  bool empty() const { return *this == LaneSet(); }
  bool operator==(const LaneSet& other) const = default;

  // Calls visit(begin, end) for each stretch of neighbouring lanes, in order.
  template <typename Visit>
  void ForEachRun(Visit visit) const {
    for (int begin = Next(0, true); begin < kMaxLanes;) {
      const int end = Next(begin, false);
      visit(begin, end);
      begin = Next(end, true);
    }
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    ForEachRun([&](int begin, int end) {
      for (int lane = begin; lane < end; ++lane) visit(lane);
    });
  }

  // The first lane from `lane` on that is in the set, or is not; kMaxLanes if there is none.
  int Next(int lane, bool member) const;

 private:
  std::array<uint64_t, kMaxLanes / 64> words_{};
};

// The lanes that take part in each repeat.
struct Sweep {
  int64_t repeats = 0;  // In each row.
  int width = 0;        // Lanes in a repeat, whether they take part or not.
  LaneSet lanes;
  LaneSet last_lanes;  // Those of a row's last repeat.
  int64_t rows = 1;    // More than one only where Ascend C repeats a count.

  // `count` lanes in all, `width` to a repeat.
  static Sweep Counted(int64_t count, int width);
  static Sweep Repeated(int64_t repeats, int width, const LaneSet& lanes);

  // Repeats are numbered on through all rows.
  int64_t total() const { return rows * repeats; }
  const LaneSet& LanesOf(int64_t repeat) const {
    return (rows > 1 ? repeat % repeats : repeat) + 1 < repeats ? lanes : last_lanes;
  }
};

// One repeat of an operand, with its blocks side by side.
struct alignas(kStepBytes) Stage {
  std::byte bytes[kRepeatBytes] = {};

  // Every element has the low bits of `scalar`.
  static Stage Filled(uint64_t scalar, DataType type);

  // For lanes of one bit.
  bool Bit(int lane) const { return (std::to_integer<int>(bytes[lane / 8]) >> lane % 8 & 1) != 0; }
};

struct Layout {
  Sweep sweep;  // No repeats: the operand is not touched.
  int lane_bits = 8;
  int64_t block_step = kBlockBytes;  // Bytes from one block of a repeat to the next.
  int64_t repeat_step = 0;
  int64_t row_step = 0;
  int alignment = kBlockBytes;
  bool read = false;
  bool written = false;
  bool data_dependent = false;  // The layout is only a guess.

  // Repeats lie end to end.
  static Layout Packed(const Sweep& sweep, int lane_bits);
  static Layout Bytes(int64_t bytes) { return Packed(Sweep::Counted(bytes, kRepeatBytes), 8); }

  // Bytes from the start of the operand.
  int64_t StartOf(int64_t repeat) const {
    if (sweep.rows == 1) return repeat * repeat_step;
    return repeat / sweep.repeats * row_step + repeat % sweep.repeats * repeat_step;
  }
  int64_t PlaceOf(int64_t repeat, int lane) const {
    const int staged = lane * lane_bits / 8;
    return StartOf(repeat) + staged / kBlockBytes * block_step + staged % kBlockBytes;
  }

  Extent ExtentAt(int64_t offset) const;
  void Trace(int64_t offset, std::vector<Range>& ranges) const;
  void TraceRepeat(int64_t offset, int64_t repeat, std::vector<Range>& ranges) const;

  // Both touch only the bytes that hold a lane of the repeat. Store keeps any other lanes in them.
  void Load(const std::byte* operand, int64_t repeat, Stage& stage) const;
  void Store(const Stage& stage, int64_t repeat, std::byte* operand) const;
};

}  // namespace vnpu::compute
