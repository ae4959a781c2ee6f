#include "server/device/exec/data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "common/isa/describe.h"
#include "common/isa/views.h"
#include "server/device/exec/legality.h"
#include "server/device/exec/polls.h"
#include "server/device/exec/scratch.h"

namespace vnpu::device {
namespace {

using check::Mode;

constexpr int64_t kMaxWindowBytes = 1 << 16;
// An instruction costs one unit of the budget, and one more for this many bytes or small steps.
constexpr int64_t kBytesPerUnit = 1024;
constexpr int64_t kStepsPerUnit = 8;
// With strides of 0, a cube instruction can do much work on few bytes.
constexpr int64_t kUnitsPerCubeInstruction = 64;

compute::Buffers BuffersOf(const Work& work) {
  compute::Buffers buffers;
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (work.regions[i] != nullptr) buffers[i] = work.regions[i]->bytes;
  }
  return buffers;
}

Mode WriteModeOf(const Work& work) {
  if (work.instruction.kind == Kind::kAccess) return Mode::kPretendedWrite;
  return work.extents[0].atomic ? Mode::kAtomic : Mode::kWrite;
}

// A load of whole fractals also moves the padding of a matrix, which nothing need have written.
void ExcusePadding(const Work& work) {
  Storage* source = work.regions[1];
  if (source == nullptr || source->memory != Memory::L1) return;
  const std::vector<Range> ranges = FootprintOf(work, 1);
  const auto is_unwritten = [&](Range range) {
    return source->FirstUnwritten(range).size() == range.size();
  };
  if (std::ranges::all_of(ranges, is_unwritten)) return;
  for (const Range range : ranges) source->initialised.Add({range.begin, range.end});
}

bool PassesLimit(const Operand& tensor, Range range) {
  return range.end > tensor.limit && tensor.limit > 0 && tensor.memory != Memory::GM;
}

[[gnu::cold]] void ReportPastLimit(Machine& machine, const Work& work, int operand, Range range) {
  const Operand& tensor = work.instruction.operands[operand];
  if (check::Diagnosis* found = machine.findings.Count(FindingKind::kOutOfBounds,
                                                       check::Severity::kError, {&work.stamp, 1})) {
    found->bytes = work.regions[operand]->Locate(range);
    found->message =
        fmt::format("{} touches {}, but its tensor ends at byte {}", Describe(work.instruction),
                    found->bytes->Describe(), tensor.limit);
  }
}

// Bytes that depend on data, as a gather's do, are known only now.
[[gnu::noinline]] bool GathersInBounds(Machine& machine, Work& work) {
  for (int i = 0; i < kMaxOperands; ++i) {
    if (!work.extents[i].data_dependent) continue;
    for (const Range range : FootprintOf(work, i)) {
      if (range.begin < 0 || range.end > work.regions[i]->size()) {
        Fault fault = OutOfBounds(work, *work.regions[i], range);
        machine.Answer(work, {.error = ErrorCode::kAborted, .message = fault.message});
        machine.Raise(std::move(fault), work);
        return false;
      }
      if (PassesLimit(work.instruction.operands[i], range))
        ReportPastLimit(machine, work, i, range);
    }
  }
  return true;
}

[[gnu::noinline]] void TouchPieces(Machine& machine, const Work& work, int operand, Mode mode,
                                   const check::Viewpoint& view) {
  for (const Range range : FootprintOf(work, operand)) {
    const int64_t parts = machine.checker.Touch(*work.regions[operand], range, mode, view);
    machine.budget -= 1 + parts / kStepsPerUnit;
  }
}

void TouchOperand(Machine& machine, const Work& work, int operand, Mode mode,
                  const check::Viewpoint& view) {
  Storage* region = work.regions[operand];
  if (region == nullptr) return;
  if (work.extents[operand].sparse) return TouchPieces(machine, work, operand, mode, view);
  const Range range = work.RangeOf(operand);
  const int64_t parts = machine.checker.Touch(*region, range, mode, view);
  machine.budget -= (parts * (kBytesPerUnit / kStepsPerUnit) + range.size()) / kBytesPerUnit;
}

bool Flushes(const Operand& flushed, const Storage& region, Range range) {
  const auto line = [](int64_t offset) { return offset / check::kCacheLineBytes; };
  return flushed.memory == Memory::kNone ||
         (flushed.allocation == region.allocation && line(flushed.offset) == line(range.begin));
}

void CheckGmRead(Machine& machine, Core& core, const UnsettledRead& read, Mode mode, bool cached) {
  machine.checker.ScalarGmRead(*read.region, read.range, mode, cached, read.stamp,
                               core[Pipe::S].clock, read.sighting);
  machine.checker.Conclude(core.recent);
  if (mode != Mode::kPoll || read.sighting.signals.empty()) return;
  core.IssuerWaited();
  if (machine.observer == nullptr) return;
  for (const check::Sighting::Signal& signal : read.sighting.signals) {
    machine.observer->Signalled(signal.write, read.stamp);
  }
}

// Returns whether the read is known to be a poll.
bool ReadGm(Machine& machine, Core& core, const Work& work, uint64_t& value) {
  const bool cached = ScalarView(work.instruction).cached();
  UnsettledRead read{work.stamp, work.regions[0], work.RangeOf(0),
                     SightByScalar(machine, core, work)};
  Exchange(*read.region, read.sighting.older);
  std::memcpy(&value, &read.region->bytes[read.range.begin], read.range.size());
  Exchange(*read.region, read.sighting.older);
  const std::optional<Operand>& flushed = core.scalar.just_flushed;
  const bool is_poll = !cached || (flushed && Flushes(*flushed, *read.region, read.range));
  Settle(machine, core);
  core.scalar.polled_at = machine.progress;
  core.scalar.last_gm_read = {work.stamp, read.region->allocation, read.range};
  if (is_poll) {
    CheckGmRead(machine, core, read, Mode::kPoll, cached);
    return true;
  }
  core.scalar.unsettled = std::move(read);
  return false;
}

void WriteScalar(Machine& machine, Core& core, const Work& work, const check::Viewpoint& view) {
  const ScalarView scalar(work.instruction);
  Storage& region = *work.regions[0];
  const Range range = work.RangeOf(0);
  if (region.memory == Memory::GM) {
    machine.checker.ScalarGmWrite(region, range, scalar.cached(), view);
    machine.WroteGm(region, range);
    core.scalar.last_gm_write = work.stamp.tick;
  } else {
    machine.checker.Touch(region, range, Mode::kWrite, view);
  }
  std::optional<check::Patch> replaced;
  if (work.stamp.may_signal) replaced = PatchOf(region, range);
  const uint64_t bits = scalar.written_bits();
  std::memcpy(&region.bytes[range.begin], &bits, range.size());
  if (!replaced) return;
  machine.checker.signals().Write(region.allocation, region.bytes, *replaced, Mode::kScalarGmWrite,
                                  view);
}

// The bytes from the element on that none of the core's unfinished work can still change.
std::string WindowOf(const Core& core, const Work& read) {
  const Storage& region = *read.regions[0];
  Range window = read.RangeOf(0);
  window.end =
      std::min(region.size(),
               window.begin + std::min(ScalarView(read.instruction).read_ahead(), kMaxWindowBytes));
  const auto clip = [&](const Work& work) {
    // Behind a cross-core wait, other cores' writes could come to be ordered before a later read.
    if (work.instruction.kind == Kind::kCounter && region.memory == Memory::GM) window.end = 0;
    for (int i = 0; i < kMaxOperands; ++i) {
      if (work.regions[i] == &region && work.extents[i].written &&
          work.RangeOf(i).Overlaps(window)) {
        window.end = work.extents[i].begin;
      }
    }
  };
  for (const Pipe pipe : kPipes) {
    std::ranges::for_each(core[pipe].queue, clip);
    for (const Running& running : core[pipe].running) clip(running.work);
  }
  if (window.empty()) return {};
  return {reinterpret_cast<const char*>(&region.bytes[window.begin]),
          static_cast<size_t>(window.size())};
}

}  // namespace

[[gnu::noinline]] std::vector<Range> FootprintOf(const Work& work, int operand) {
  if (work.regions[operand] == nullptr) return {};
  if (!work.extents[operand].sparse) return {work.RangeOf(operand)};
  std::vector<compute::Range> traced;
  compute::Trace(work.instruction, operand, BuffersOf(work), traced);
  std::vector<Range> ranges;
  ranges.reserve(traced.size());
  for (const auto [begin, end] : traced) ranges.push_back({begin, end});
  return ranges;
}

void CheckTensorLimits(Machine& machine, const Work& work) {
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (PassesLimit(work.instruction.operands[i], work.RangeOf(i)) && work.regions[i] != nullptr &&
        !work.extents[i].data_dependent && !work.RangeOf(i).empty()) {
      ReportPastLimit(machine, work, i, work.RangeOf(i));
    }
  }
}

[[gnu::flatten]] void CompleteData(Machine& machine, Core& core, Work& work, const Clock& clock) {
  const Instruction& in = work.instruction;
  const check::Viewpoint view{work.stamp, clock, IsOrdered(machine, work)};
  if (in.kind == Kind::kVector &&
      std::ranges::any_of(work.extents, &compute::Extent::data_dependent) &&
      !GathersInBounds(machine, work)) {
    return;
  }
  if (in.kind == Kind::kCube && machine.config.check_uninit) ExcusePadding(work);
  if (MayTouchScratch(core, work)) FollowScratch(machine, core, work);
  const Mode write_mode = WriteModeOf(work);
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    const compute::Extent& extent = work.extents[i];
    if (extent.read && !extent.atomic) {
      TouchOperand(machine, work, i, Mode::kRead, view);
    }
  }
#pragma GCC unroll kMaxOperands
  for (int i = 0; i < kMaxOperands; ++i) {
    if (work.extents[i].written) TouchOperand(machine, work, i, write_mode, view);
  }
  const uint64_t value =
      in.kind == Kind::kAccess ? 0 : compute::Execute(in, BuffersOf(work), core.registers);
  if (in.kind == Kind::kCube) machine.budget -= kUnitsPerCubeInstruction;
  if (in.kind == Kind::kCopy) machine.budget -= CopyView(in).pieces() / kStepsPerUnit;
  if (in.operands[0].memory == Memory::GM && in.kind != Kind::kAccess &&
      work.regions[0] != nullptr) {
    machine.WroteGm(*work.regions[0], work.RangeOf(0));
  }
  machine.checker.Conclude(core.recent);
  if (work.call.ticket != 0) machine.Answer(work, {.value = value});
}

void CompleteScalar(Machine& machine, Core& core, Work& work, const Clock& clock) {
  const ScalarView scalar(work.instruction);
  const check::Viewpoint view{work.stamp, clock, true};
  Storage& region = *work.regions[0];
  const Range range = work.RangeOf(0);
  const bool in_gm = region.memory == Memory::GM;
  if (!in_gm && MayTouchScratch(core, work)) FollowScratch(machine, core, work);
  Reply reply;
  if (work.extents[0].written) {
    WriteScalar(machine, core, work, view);
  } else {
    const bool is_poll = in_gm && ReadGm(machine, core, work, reply.value);
    if (!in_gm) {
      machine.checker.Touch(region, range, Mode::kRead, view);
      std::memcpy(&reply.value, &region.bytes[range.begin], range.size());
      if (core.scalar.copied) LookAtCopiedSignals(machine, core, work);
    }
    if (work.call.ticket != 0 && scalar.read_ahead() > 0 && !is_poll)
      reply.window = WindowOf(core, work);
  }
  machine.checker.Conclude(core.recent);
  if (work.call.ticket != 0) machine.Answer(work, std::move(reply));
}

void FlushCache(Machine& machine, Core& core, const Work& work) {
  const Operand& flushed = work.instruction.operands[0];
  std::optional<UnsettledRead>& read = core.scalar.unsettled;
  if (read && Flushes(flushed, *read->region, read->range)) {
    CheckGmRead(machine, core, *read, Mode::kPoll, true);
    read.reset();
  }
  Settle(machine, core);
  if (flushed.memory == Memory::kNone) {
    machine.checker.cache().FlushAll(work.stamp);
  } else {
    machine.checker.cache().Flush(work.stamp, flushed.allocation, flushed.offset);
  }
  core.scalar.just_flushed = flushed;
}

void Settle(Machine& machine, Core& core) {
  core.scalar.just_flushed.reset();
  if (!core.scalar.unsettled) return;
  const UnsettledRead& read = *core.scalar.unsettled;
  CheckGmRead(machine, core, read, Mode::kRead, true);
  // Reading one word again and again is polling too, though with the flush forgotten.
  const std::pair word(read.region->allocation, read.range.begin);
  if (std::exchange(core.scalar.last_read, word) != word) ++machine.progress;
  core.scalar.unsettled.reset();
}

}  // namespace vnpu::device
