#include "server/device/exec/scalars.h"

#include <algorithm>
#include <cstring>

#include "common/isa/views.h"
#include "server/device/exec/polls.h"
#include "server/device/exec/scratch.h"

namespace vnpu::device {
namespace {

using check::Mode;

constexpr int64_t kMaxWindowBytes = 1 << 16;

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
  Exchange(machine, *read.region, read.sighting.older);
  std::memcpy(&value, &read.region->bytes[read.range.begin], read.range.size());
  Exchange(machine, *read.region, read.sighting.older);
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
  const uint64_t bits = scalar.written_bits();
  const auto value = std::as_bytes(std::span(&bits, 1)).first(range.size());
  if (region.memory == Memory::GM) {
    machine.checker.ScalarGmWrite(region, range, value, scalar.cached(), view);
    machine.WroteGm(region, range);
    core.scalar.last_gm_write = work.stamp.tick;
  } else {
    machine.checker.Touch(region, range, Mode::kWrite, view);
  }
  std::memcpy(&region.bytes[range.begin], value.data(), value.size());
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

[[gnu::noinline]] void AwaitElement(Machine& machine, const Work& work) {
  Storage& region = *work.regions[0];
  if (region.memory != Memory::GM) return machine.deferred.AwaitCore(work.stamp.core);
  const bool writes = work.extents[0].written;
  Range range = work.RangeOf(0);
  if (!writes && work.call.ticket != 0) {
    range.end += std::clamp<int64_t>(ScalarView(work.instruction).read_ahead(), 0, kMaxWindowBytes);
  }
  machine.deferred.AwaitGm(region, range, writes);
}

}  // namespace

void CompleteScalar(Machine& machine, Core& core, Work& work, const Clock& clock) {
  const ScalarView scalar(work.instruction);
  const check::Viewpoint view{work.stamp, clock, true};
  Storage& region = *work.regions[0];
  const Range range = work.RangeOf(0);
  const bool in_gm = region.memory == Memory::GM;
  if (!machine.deferred.empty()) AwaitElement(machine, work);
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
    machine.checker.FlushAll(work.stamp);
  } else {
    machine.checker.Flush(work.stamp, flushed.allocation, flushed.offset);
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
