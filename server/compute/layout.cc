#include "server/compute/layout.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace vnpu::compute {
namespace {

// Calls visit(staged, place, bytes) for each stretch of bytes that holds `lanes`, where `staged` is
// its offset in a Stage and `place` its offset from the start of the repeat.
template <typename Visit>
void ForEachPiece(const Layout& layout, const LaneSet& lanes, Visit visit) {
  lanes.ForEachRun([&](int first_lane, int end_lane) {
    int begin = first_lane * layout.lane_bits / 8;
    const int end = (end_lane * layout.lane_bits + 7) / 8;
    if (layout.block_step == kBlockBytes) return visit(begin, int64_t{begin}, end - begin);
    while (begin < end) {
      const int block = begin / kBlockBytes;
      const int stop = std::min(end, (block + 1) * kBlockBytes);
      visit(begin, block * layout.block_step + begin % kBlockBytes, stop - begin);
      begin = stop;
    }
  });
}

// The bytes of one repeat, from its start.
struct Span {
  int64_t begin = std::numeric_limits<int64_t>::max();
  int64_t end = 0;
  bool gapless = true;  // May be false for bytes that do turn out to have no gap.
};

Span SpanOf(const Layout& layout, const LaneSet& lanes) {
  Span span;
  ForEachPiece(layout, lanes, [&](int /*staged*/, int64_t place, int bytes) {
    if (span.end != 0 && (place > span.end || place + bytes < span.begin)) span.gapless = false;
    span.begin = std::min(span.begin, place);
    span.end = std::max(span.end, place + bytes);
  });
  return span;
}

}  // namespace

LaneSet::LaneSet(const uint64_t (&mask)[2], int lanes) : LaneSet(First(std::min(lanes, 128))) {
  words_[0] &= mask[0];
  words_[1] &= mask[1];
}

LaneSet LaneSet::First(int lanes) {
  LaneSet set;
  for (uint64_t& word : set.words_) {
    if (lanes > 0) word = lanes >= 64 ? ~uint64_t{0} : (uint64_t{1} << lanes) - 1;
    lanes -= 64;
  }
  return set;
}

int LaneSet::Next(int lane, bool member) const {
  for (; lane < kMaxLanes; lane = (lane | 63) + 1) {
    const uint64_t rest = (member ? words_[lane / 64] : ~words_[lane / 64]) >> lane % 64;
    if (rest != 0) return lane + std::countr_zero(rest);
  }
  return kMaxLanes;
}

Sweep Sweep::Counted(int64_t count, int width) {
  if (count == 0) return {.width = width};
  const int64_t repeats = (count + width - 1) / width;
  return {repeats, width, LaneSet::First(width), LaneSet::First(count - (repeats - 1) * width)};
}

Sweep Sweep::Repeated(int64_t repeats, int width, const LaneSet& lanes) {
  return {lanes.empty() ? 0 : repeats, width, lanes, lanes};
}

Stage Stage::Filled(uint64_t scalar, DataType type) {
  const auto block = Broadcast(scalar, type);
  Stage stage;
  for (int i = 0; i < kRepeatBytes; i += kBlockBytes) {
    std::memcpy(stage.bytes + i, block.data(), kBlockBytes);
  }
  return stage;
}

Layout Layout::Packed(const Sweep& sweep, int lane_bits) {
  return {.sweep = sweep, .lane_bits = lane_bits, .repeat_step = sweep.width * lane_bits / 8};
}

Extent Layout::ExtentAt(int64_t offset) const {
  if (sweep.total() == 0) return {};
  const Span last = SpanOf(*this, sweep.last_lanes);
  const int64_t last_start = (sweep.repeats - 1) * repeat_step;
  Span all = {last_start + last.begin, last_start + last.end, last.gapless};
  if (sweep.repeats > 1) {
    const Span other = sweep.lanes == sweep.last_lanes ? last : SpanOf(*this, sweep.lanes);
    const int64_t others_end = last_start - repeat_step + other.end;
    all = {std::min(other.begin, all.begin), std::max(others_end, all.end),
           last.gapless && other.gapless && repeat_step <= other.end - other.begin &&
               last.begin == other.begin};
  }
  if (sweep.rows > 1 && row_step > all.end - all.begin) all.gapless = false;
  return {.begin = offset + all.begin,
          .end = offset + all.end + (sweep.rows - 1) * row_step,
          .alignment = static_cast<int16_t>(alignment),
          .read = read,
          .written = written,
          .sparse = !all.gapless || data_dependent,
          .data_dependent = data_dependent};
}

void Layout::Trace(int64_t offset, std::vector<Range>& ranges) const {
  for (int64_t repeat = 0; repeat < sweep.total(); ++repeat) TraceRepeat(offset, repeat, ranges);
}

void Layout::TraceRepeat(int64_t offset, int64_t repeat, std::vector<Range>& ranges) const {
  const int64_t start = offset + StartOf(repeat);
  ForEachPiece(*this, sweep.LanesOf(repeat), [&](int /*staged*/, int64_t place, int bytes) {
    ranges.push_back({start + place, start + place + bytes});
  });
}

void Layout::Load(const std::byte* operand, int64_t repeat, Stage& stage) const {
  const int64_t start = StartOf(repeat);
  ForEachPiece(*this, sweep.LanesOf(repeat), [&](int staged, int64_t place, int bytes) {
    std::memcpy(stage.bytes + staged, operand + (start + place), bytes);
  });
}

void Layout::Store(const Stage& stage, int64_t repeat, std::byte* operand) const {
  const int64_t start = StartOf(repeat);
  const LaneSet& lanes = sweep.LanesOf(repeat);
  const bool whole_bytes = lane_bits >= 8 || lanes == LaneSet::First(sweep.width);
  ForEachPiece(*this, lanes, [&](int staged, int64_t place, int bytes) {
    std::byte* to = operand + (start + place);
    if (whole_bytes) {
      std::memcpy(to, stage.bytes + staged, bytes);
      return;
    }
    const int per_byte = 8 / lane_bits;
    for (int i = 0; i < bytes; ++i) {
      std::byte mine{};
      for (int lane = 0; lane < per_byte; ++lane) {
        if (!lanes.Has((staged + i) * per_byte + lane)) continue;
        mine |= static_cast<std::byte>(((1 << lane_bits) - 1) << lane * lane_bits);
      }
      to[i] = (to[i] & ~mine) | (stage.bytes[staged + i] & mine);
    }
  });
}

}  // namespace vnpu::compute
