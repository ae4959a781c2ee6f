#include "client/ascendc/host/stream_order.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <ranges>
#include <set>
#include <utility>

#include "client/ascendc/host/stream_advice.h"

namespace vnpu::ascendc {
namespace {

// A host may never wait, so a stream forgets its oldest tasks beyond this many ranges. A site
// takes as much memory as some ranges.
constexpr int64_t kMostWeightOfStream = 1 << 20;
constexpr int64_t kWeightOfAccess = 64;

// An event may outlive its runtime, so no number is used twice in a process.
std::atomic<uint64_t> tasks_so_far = 0;

int64_t WeightOf(const Task& task) {
  int64_t weight = kWeightOfAccess;
  for (const Task::Access& access : task.accesses) {
    weight += kWeightOfAccess + std::ssize(access.ranges);
  }
  return weight;
}

bool IsBefore(const StreamClock& point, Stream stream, uint64_t task) {
  const auto found = point.find(stream);
  return found != point.end() && task <= found->second;
}

// The first bytes at which the two race; empty if they do not.
check::Range FirstClash(const Task::Access& a, const Task::Access& b) {
  if (a.allocation != b.allocation || !check::Clash(a.mode, b.mode)) return {};
  for (auto x = a.ranges.begin(), y = b.ranges.begin();
       x != a.ranges.end() && y != b.ranges.end();) {
    if (x->Overlaps(*y)) return *x & *y;
    ++(x->end < y->end ? x : y);
  }
  return {};
}

}  // namespace

void StreamOrder::Queue::DropOldest() {
  weight -= WeightOf(pending.front().task);
  pending.pop_front();
}

void StreamOrder::Add(Task task, Timing timing) {
  if (timing.kind == Timing::Kind::kAlone) return HostWaitsForAll();
  if (timing.kind == Timing::Kind::kDeferred) return;
  FindRaces(task, timing);
  if (timing.kind == Timing::Kind::kAtOnce) return;
  Queue& queue = streams_[timing.stream];
  const uint64_t number = queue.after[timing.stream] = ++tasks_so_far;
  queue.weight += WeightOf(task);
  queue.pending.push_back({number, std::move(task)});
  while (queue.weight > kMostWeightOfStream) queue.DropOldest();
}

// Waiting for a stream's latest task is waiting for all, so one race an allocation says enough.
void StreamOrder::FindRaces(const Task& task, Timing timing) {
  const bool on_stream = timing.kind == Timing::Kind::kOnStream;
  const StreamClock after = on_stream ? EndOf(timing.stream) : StreamClock();
  for (const auto& [stream, queue] : streams_) {
    std::set<uint32_t> reported;
    for (const auto& [number, earlier] : queue.pending | std::views::reverse) {
      if (IsBefore(after, stream, number)) break;
      for (const Task::Access& second : task.accesses) {
        for (const Task::Access& first : earlier.accesses) {
          const check::Range bytes = FirstClash(first, second);
          if (bytes.empty() || !reported.insert(second.allocation).second) continue;
          findings_.Add(
              FindingKind::kRace, /*is_error=*/on_stream,
              DescribeRace({earlier, first, Timing::On(stream)}, {task, second, timing}, bytes));
        }
      }
    }
  }
}

StreamClock StreamOrder::EndOf(Stream stream) const {
  const auto found = streams_.find(stream);
  return found != streams_.end() ? found->second.after : StreamClock();
}

void StreamOrder::StreamWaits(Stream stream, const StreamClock& point) {
  for (const auto& [other, number] : point) {
    uint64_t& known = streams_[stream].after[other];
    known = std::max(known, number);
  }
}

void StreamOrder::HostWaits(const StreamClock& point) {
  for (auto& [stream, queue] : streams_) {
    while (!queue.pending.empty() && IsBefore(point, stream, queue.pending.front().number)) {
      queue.DropOldest();
    }
  }
  std::erase_if(streams_, [&](const auto& entry) {
    return std::ranges::all_of(entry.second.after, [&](const auto& last) {
      return IsBefore(point, last.first, last.second);
    });
  });
}

template <typename Matches>
void StreamOrder::WarnOfCopiesToHost(Matches matches) {
  for (auto& [stream, queue] : streams_) {
    for (auto& [number, task] : queue.pending) {
      if (task.host_destination == nullptr || !matches(task.host_destination)) continue;
      findings_.Add(FindingKind::kRace, /*is_error=*/false, DescribeUnawaitedCopy(task));
      task.host_destination = nullptr;
    }
  }
}

void StreamOrder::HostFrees(std::span<const std::byte> memory) {
  WarnOfCopiesToHost([&](const void* address) {
    const std::less<const void*> less;
    return !less(address, memory.data()) && less(address, memory.data() + memory.size());
  });
}

void StreamOrder::HostEnds() {
  WarnOfCopiesToHost([](const void*) { return true; });
}

}  // namespace vnpu::ascendc
