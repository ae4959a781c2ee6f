#include "server/analysis/view/timeline.h"
#include "common/isa/views.h"

#include <algorithm>
#include <utility>

namespace vnpu::view {
namespace {

using check::Stamp;

// How many steps each lane remembers: more on few cores. What lies further back is taken to be as
// late as the oldest that is remembered, which may put a step later than needed but never too soon.
constexpr int kRememberedInAll = 1 << 18;
constexpr int kLeastRemembered = 32;
constexpr int kMostRemembered = 1 << 13;
// How far from its turn an instruction is looked for, and how many sites one tick may fold.
constexpr ptrdiff_t kMaxOvertaken = 32;
constexpr size_t kMaxHeld = 16;
// More would make a flag that all cores share a thicket.
constexpr size_t kMaxSources = 2;

bool IsSyncAll(const Instruction& in) {
  return in.Is(Kind::kCounter, CounterOp::kSyncAll) || in.Is(Kind::kSlot, SlotOp::kSyncAll);
}

bool DrainsCore(const Instruction& in) {
  return in.kind == Kind::kSlot || IsSyncAll(in) ||
         (in.kind == Kind::kBarrier && BarrierView(in).pipe() == Pipe::ALL);
}

}  // namespace

Timeline::Timeline(int cores, Sink sink)
    : remembered_(std::clamp(kRememberedInAll / cores, kLeastRemembered, kMostRemembered)),
      sink_(std::move(sink)) {}

Time Timeline::Drained(const Stamp& stamp) {
  Time time = LaneOf(stamp).end;
  if (!stamp.in_program_order) return time;
  for (const auto& [pipe, lane] : cores_[stamp.core]) time = std::max(time, lane.end);
  return time;
}

Time Timeline::Ready(const Stamp& stamp) {
  const Time free = LaneOf(stamp).end;
  const Core& core = cores_[stamp.core];
  const auto issuer = core.find(Pipe::S);
  if (!stamp.in_program_order || issuer == core.end() || issuer->second.end <= free) return free;
  const std::deque<Past>& past = issuer->second.past;
  if (past.empty()) return free;
  const auto later = std::ranges::lower_bound(past, stamp.tick, {}, &Past::highest_tick);
  if (later != past.begin()) return std::max(free, std::prev(later)->time + 1);
  return past.size() == remembered_ ? std::max(free, later->time) : free;
}

void Timeline::Signalled(const Stamp& set, const Stamp& wait) {
  Lane& from = LaneOf(set);
  Lane& to = LaneOf(wait);
  auto found = std::ranges::lower_bound(from.past, set.tick, {}, &Past::highest_tick);
  if (found == from.past.end()) {
    // Only a SyncAll signals before it completes.
    if (!from.meeting) from.meeting = std::make_shared<Time>(Drained(set));
    *from.meeting = std::max(*from.meeting, Drained(wait));
    to.signals.push_back({{set.core, set.pipe()}, from.meeting});
    return;
  }
  const auto end = found + std::min(kMaxOvertaken, from.past.end() - found);
  for (auto other = found; other != end; ++other) {
    if (other->tick == set.tick) found = other;
  }
  to.signalled_at = std::max(to.signalled_at, found->time + (found->is_meeting ? 0 : 1));
  const Place source{set.core, set.pipe(), found->time};
  // A loop of polls sees one write again and again.
  if (found->tick == set.tick && std::exchange(to.last_source, source) != source) {
    to.signals.push_back({source});
  }
}

bool Timeline::Repeats(Lane& lane, const Stamp& stamp, const Instruction& instruction) {
  if (!lane.signals.empty()) return false;
  const auto same = std::ranges::find_if(lane.held, [&](const Step& step) {
    return step.stamp.tick == stamp.tick && step.stamp.site == stamp.site &&
           step.instruction.kind == instruction.kind &&
           (instruction.kind == Kind::kAccess || step.instruction.op == instruction.op);
  });
  if (same == lane.held.end()) return false;
  ++same->repeats;
  return true;
}

void Timeline::TakeSignals(Lane& lane, Step& step) {
  step.place.time = std::max(step.place.time, lane.signalled_at);
  for (auto& [source, meeting] : lane.signals) {
    if (meeting) source.time = *meeting;
    step.place.time = std::max(step.place.time, source.time);
    if (source.core != step.place.core || source.pipe != step.place.pipe) {
      step.sources.push_back(source);
    }
  }
  lane.signals.clear();
  if (step.sources.size() <= kMaxSources) return;
  std::ranges::sort(step.sources, {}, [](Place at) { return std::pair(-at.time, at.core); });
  step.sources.resize(kMaxSources);
}

void Timeline::Completed(const Stamp& stamp, const Instruction& instruction) {
  Lane& lane = LaneOf(stamp);
  if (Repeats(lane, stamp, instruction)) return;
  if (lane.held.size() == kMaxHeld ||
      (!lane.held.empty() && lane.held[0].stamp.tick != stamp.tick)) {
    Release(lane);
  }

  const Time ready = Ready(stamp);
  Step& step = lane.held.emplace_back(
      Step{.place = {stamp.core, stamp.pipe(), DrainsCore(instruction) ? Drained(stamp) : ready},
           .since = ready,
           .stamp = stamp,
           .instruction = instruction});
  TakeSignals(lane, step);
  lane.meeting.reset();
  lane.end = step.place.time + 1;

  const check::Tick highest = lane.past.empty() ? 0 : lane.past.back().highest_tick;
  if (lane.past.size() == remembered_) lane.past.pop_front();
  lane.past.push_back(
      {stamp.tick, std::max(highest, stamp.tick), step.place.time, IsSyncAll(instruction)});
}

void Timeline::Release(Lane& lane) {
  for (const Step& step : lane.held) sink_(step);
  lane.held.clear();
}

void Timeline::Flush() {
  for (auto& [number, core] : cores_) {
    for (auto& [pipe, lane] : core) Release(lane);
  }
}

Place Timeline::Reserve(const Stamp& stamp) {
  const Time time = stamp.pipe() == Pipe::S ? Drained(stamp) : Ready(stamp);
  LaneOf(stamp).end = time + 1;
  return {stamp.core, stamp.pipe(), time};
}

}  // namespace vnpu::view
