// The operations whose bytes depend on data. They read everything before they write anything, so
// that they touch what was traced, and they check the bounds again in case the data has changed.
#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

bool Fits(std::span<std::byte> buffer, int64_t begin, int64_t bytes) {
  return begin >= 0 && begin + bytes <= std::ssize(buffer);
}

// Until the data says more, all the rest of the operand's tensor may be touched. The device goes by
// this to hold back scalar accesses while the instruction is still queued.
Layout Guess(const Plan& plan, int index) {
  const Operand& operand = plan.instruction.operands[index];
  const int64_t offset = SafeOffset(operand);
  const bool has_end = operand.limit > offset && operand.limit < offset + kMaxLength;
  const int64_t bytes = has_end ? operand.limit - offset : kMaxLength;
  Layout layout = Layout::Bytes(plan.sweep.total() > 0 ? bytes : 0);
  layout.data_dependent = true;
  return layout;
}

// Gather and Gatherb. A lane of the latter is a whole block.

bool PrepareOffsets(Plan& plan) {
  const bool blocks = plan.op() == VectorOp::kGatherb;
  if (!plan.CheckSameType(1, 0) || !plan.CheckType(2, {DataType::kUint32}) ||
      !(blocks ? plan.ChooseWholeRepeats(kRepeatBlocks) : plan.ChooseLanes(plan.TypeOf(0)))) {
    return false;
  }
  plan.Write(0, plan.Strided(0));
  if (blocks) plan.layouts[0].lane_bits = 8 * kBlockBytes;
  plan.Read(1, Guess(plan, 1));
  plan.Read(2, Layout::Packed(plan.sweep, 32));
  return true;
}

int LaneBytes(const Plan& plan) { return plan.layouts[0].lane_bits / 8; }

// Calls visit(repeat, lane, offset) with how many bytes into the source each lane points.
template <typename Visit>
void ForEachOffset(const Plan& plan, const Buffers& buffers, Visit visit) {
  const int64_t base = static_cast<uint32_t>(plan.instruction.scalar);
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    const std::byte* offsets = AddressOf(plan.instruction, buffers, 2);
    plan.sweep.LanesOf(repeat).ForEach([&](int lane) {
      uint32_t offset = 0;
      std::memcpy(&offset, offsets + plan.layouts[2].PlaceOf(repeat, lane), sizeof(offset));
      visit(repeat, lane, base + offset);
    });
  }
}

// Calls visit(place) with where in its memory each lane's source lies.
template <typename Visit>
void ForEachSource(const Plan& plan, const Buffers& buffers, Visit visit) {
  const int64_t source = SafeOffset(plan.instruction.operands[1]);
  const int64_t boundary = -SizeOf(plan.TypeOf(1));
  ForEachOffset(plan, buffers, [&](int64_t /*repeat*/, int /*lane*/, int64_t offset) {
    visit(source + (offset & boundary));
  });
}

// Kernels spread an element over its own block in place, which no order of the lanes can spoil. So
// an overlap is only a lane that reads what another changes.
std::optional<Breach> CheckOffsets(const Plan& plan, const Buffers& buffers) {
  const int64_t bytes = LaneBytes(plan);
  const Extent written = plan.ExtentOf(0);
  std::optional<int64_t> misaligned;
  std::vector<int64_t> read_in_destination;
  ForEachOffset(plan, buffers, [&](int64_t /*repeat*/, int /*lane*/, int64_t offset) {
    const int64_t place = plan.instruction.operands[1].offset + offset;
    if (offset % bytes != 0 && !misaligned) misaligned = offset;
    if (place >= written.begin && place < written.end) read_in_destination.push_back(place);
  });
  if (misaligned) {
    return Breach{FindingKind::kBadArgument,
                  fmt::format("an offset comes to {} bytes; each must be a multiple of {}",
                              *misaligned, bytes)};
  }
  if (read_in_destination.empty()) return std::nullopt;
  std::ranges::sort(read_in_destination);
  std::optional<Breach> breach;
  ForEachOffset(plan, buffers, [&](int64_t repeat, int lane, int64_t offset) {
    const int64_t to = plan.instruction.operands[0].offset + plan.layouts[0].PlaceOf(repeat, lane);
    if (!breach && to != plan.instruction.operands[1].offset + offset &&
        std::ranges::binary_search(read_in_destination, to)) {
      breach = {
          FindingKind::kOverlap, "it overwrites bytes that it also gathers", {to, to + bytes}};
    }
  });
  return breach;
}

void TraceOffsets(const Plan& plan, const Buffers& buffers, std::vector<Range>& ranges) {
  ForEachSource(plan, buffers,
                [&](int64_t place) { ranges.push_back({place, place + LaneBytes(plan)}); });
}

uint64_t ExecuteOffsets(const Run& run) {
  const Plan& plan = run.plan;
  const int bytes = LaneBytes(plan);
  std::vector<std::byte> gathered(plan.sweep.repeats * kRepeatBytes);
  std::byte* next = gathered.data();
  ForEachSource(plan, run.buffers, [&](int64_t place) {
    if (Fits(run.buffers[1], place, bytes)) std::memcpy(next, &run.buffers[1][place], bytes);
    next += bytes;
  });
  next = gathered.data();
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    plan.sweep.LanesOf(repeat).ForEach([&](int lane) {
      std::memcpy(run.AddressOf(0) + plan.layouts[0].PlaceOf(repeat, lane), next, bytes);
      next += bytes;
    });
  }
  return 0;
}

// GatherMask. Mode 0 takes its pattern from operand 2, and the others repeat one of these bytes.
constexpr uint8_t kPatterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};

bool PreparePattern(Plan& plan) {
  const bool from_tensor = plan.instruction.mode == 0;
  if (!plan.CheckMode(std::size(kPatterns) - 1) || !plan.CheckPresent(2, from_tensor) ||
      !plan.CheckSameType(1, 0) || !plan.ChooseRows(plan.TypeOf(0))) {
    return false;
  }
  plan.Write(0, Guess(plan, 0));
  plan.Read(1, plan.Strided(1));
  if (from_tensor) {
    Layout bits = Layout::Packed(plan.sweep, 1);
    bits.row_step = plan.instruction.operands[2].stride * kBlockBytes;
    if (plan.instruction.count == 0) bits.repeat_step = bits.row_step;
    plan.Read(2, bits);
  }
  return true;
}

// Calls visit(repeat, lane) for each lane that the pattern keeps.
template <typename Visit>
void ForEachKept(const Plan& plan, const Buffers& buffers, Visit visit) {
  Stage bits = Stage::Filled(kPatterns[plan.instruction.mode], DataType::kUint8);
  for (int64_t repeat = 0; repeat < plan.sweep.total(); ++repeat) {
    if (plan.Has(2)) plan.layouts[2].Load(AddressOf(plan.instruction, buffers, 2), repeat, bits);
    plan.sweep.LanesOf(repeat).ForEach([&](int lane) {
      if (bits.Bit(lane)) visit(repeat, lane);
    });
  }
}

void TracePattern(const Plan& plan, const Buffers& buffers, std::vector<Range>& ranges) {
  int64_t kept = 0;
  ForEachKept(plan, buffers, [&](int64_t /*repeat*/, int /*lane*/) { ++kept; });
  const int64_t begin = SafeOffset(plan.instruction.operands[0]);
  if (kept > 0) ranges.push_back({begin, begin + kept * SizeOf(plan.TypeOf(0))});
}

uint64_t ExecutePattern(const Run& run) {
  const Plan& plan = run.plan;
  const int size = SizeOf(plan.TypeOf(0));
  std::vector<std::byte> kept(plan.sweep.total() * kRepeatBytes);
  int64_t bytes = 0;
  ForEachKept(plan, run.buffers, [&](int64_t repeat, int lane) {
    std::memcpy(&kept[bytes], run.AddressOf(1) + plan.layouts[1].PlaceOf(repeat, lane), size);
    bytes += size;
  });
  if (bytes > 0 && Fits(run.buffers[0], SafeOffset(plan.instruction.operands[0]), bytes)) {
    std::memcpy(run.AddressOf(0), kept.data(), bytes);
  }
  return bytes / size;
}

}  // namespace

extern const Family kOffsetGather = {.prepare = PrepareOffsets,
                                     .execute = ExecuteOffsets,
                                     .trace = TraceOffsets,
                                     .check_data = CheckOffsets};
extern const Family kPatternGather = {PreparePattern, ExecutePattern, TracePattern};

}  // namespace vnpu::compute
