// What the checker remembers of an instruction and of its accesses.
#pragma once

#include <cstdint>

#include "vnpu/types.h"

namespace vnpu::check {

// Counts a client's instructions from 1, so it also gives their program order.
using Tick = uint64_t;
using SiteId = uint32_t;

// A vector clock has one lane for each pipe. The issuer's own waits have a lane apart from S,
// because finishing a wait says nothing about earlier scalar accesses.
using Lane = Pipe;
inline constexpr Lane kIssuerLane = Pipe::kNone;
inline constexpr int kLanes = 8;

// Identifies one executed instruction.
struct Stamp {
  Tick tick = 0;
  int core = 0;
  SiteId site = 0;
  Lane lane = kIssuerLane;
  bool in_program_order = false;  // A core client issued it.
  // It follows a Wait whose Set is not yet issued, or a second Set whose Wait is not.
  bool behind_open_wait = false;
  bool may_signal = false;  // It is a write to GM that is small enough for a poll to wait for.

  Pipe pipe() const { return lane == kIssuerLane ? Pipe::S : lane; }
  bool operator==(const Stamp&) const = default;
};

enum class Mode : uint8_t {
  kRead,
  kPoll,
  kSlotRead,
  kWrite,
  kPretendedWrite,  // By an Access instruction: checked as a write, but changes no byte.
  kScalarGmWrite,
  kAtomic,
  kSlotWrite,
};

constexpr bool Writes(Mode mode) { return mode >= Mode::kWrite; }
constexpr bool IsSlotAccess(Mode mode) {
  return mode == Mode::kSlotRead || mode == Mode::kSlotWrite;
}

// Whether two unordered accesses to one byte are a race.
constexpr bool Clash(Mode a, Mode b) {
  if (a > b) return Clash(b, a);
  const auto is_plain = [](Mode mode) {
    return !IsSlotAccess(mode) && mode != Mode::kPoll && mode != Mode::kAtomic;
  };
  if (!Writes(b)) return false;
  if (IsSlotAccess(a) || IsSlotAccess(b)) return is_plain(a) || is_plain(b);
  return a != Mode::kAtomic && !(a == Mode::kPoll && b == Mode::kScalarGmWrite);
}

struct Access : Stamp {
  Mode mode = Mode::kRead;

  bool operator==(const Access&) const = default;
};

// The bytes from `begin` up to, but not including, `end`.
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  bool empty() const { return begin >= end; }
  int64_t size() const { return end - begin; }
  Range operator&(Range other) const {
    return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
  }
  bool Overlaps(Range other) const { return !(*this & other).empty(); }
};

}  // namespace vnpu::check
