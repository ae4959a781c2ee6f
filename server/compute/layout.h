// Where the lanes of a vector operand lie. An instruction's extents, its trace and its loads and
// stores all come from here, so they cannot disagree.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/compute/compute.h"
#include "server/compute/kernels.h"

namespace vnpu::compute {

inline constexpr int kRepeatBytes = 8 * kBlockBytes;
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

  // The first lane from `lane` on that is in the set, or is not; kMaxLanes if there is none.
  int Next(int lane, bool member) const;

 private:
  std::array<uint64_t, kMaxLanes / 64> words_{};
};

// The lanes that take part in each repeat.
struct Sweep {
  int64_t repeats = 0;
  int width = 0;  // Lanes in a repeat, whether they take part or not.
  LaneSet lanes;
  LaneSet last_lanes;  // Those of the last repeat.

  // `count` lanes in all, `width` to a repeat.
  static Sweep Counted(int64_t count, int width);
  static Sweep Repeated(int64_t repeats, int width, const LaneSet& lanes);

  const LaneSet& LanesOf(int64_t repeat) const { return repeat + 1 < repeats ? lanes : last_lanes; }
};

// One repeat of an operand, with its blocks side by side.
struct alignas(kBlockBytes) Stage {
  std::byte bytes[kRepeatBytes] = {};
};

struct Layout {
  Sweep sweep;  // No repeats: the operand is not touched.
  int lane_bits = 8;
  int64_t block_step = kBlockBytes;  // Bytes from one block of a repeat to the next.
  int64_t repeat_step = 0;
  int alignment = kBlockBytes;
  bool read = false;
  bool written = false;

  // Repeats lie end to end.
  static Layout Packed(const Sweep& sweep, int lane_bits);

  Extent ExtentAt(int64_t offset) const;
  void Trace(int64_t offset, std::vector<Range>& ranges) const;

  // Both touch only the bytes that hold a lane of the repeat. Store keeps any other lanes in them.
  void Load(const std::byte* operand, int64_t repeat, Stage& stage) const;
  void Store(const Stage& stage, int64_t repeat, std::byte* operand) const;
};

}  // namespace vnpu::compute
