#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <cstring>
#include <vector>

#include "server/check/access.h"

namespace vnpu::check {

// A vector clock: the work that is sure to be complete at some point of one core's run: for each
// core and lane, everything up to a tick.
//
// The core's own lanes are held by value. All other cores' are shared and immutable, and change
// only at cross-core synchronisation, so a flag costs the same however many cores there are.
// Not thread-safe, even between copies.
class Clock {
 public:
  // For a clock that belongs to no core, such as that of a signal from several senders.
  static constexpr int kNoCore = -1;

  Clock() : Clock(kNoCore) {}
  explicit Clock(int core) : core_(core) {}

  bool Covers(const Stamp& stamp) const {
    return stamp.tick <= Known(stamp.core, stamp.lane) || CoversAlone(stamp);
  }
  // Whether it covers a later instruction of that core, but not all earlier work of its pipe.
  bool CoversAloneAfter(const Stamp& stamp) const;
  Tick Own(Lane lane) const { return TickOf(own_, lane); }

  // Learns that the core's own `lane` is complete up to `tick`.
  void Advance(Lane lane, Tick tick) {
    double& known = own_[static_cast<int>(lane)];
    known = std::max(known, static_cast<double>(static_cast<int64_t>(tick)));
  }

  // Learns that one instruction is complete, though earlier work of its pipe may not be.
  void LearnOnly(const Stamp& stamp);

  // Learns all that `other` knows.
  void Acquire(const Clock& other) {
    if (other.core_ != core_) return AcquireAcrossCores(other);
    Raise(own_, other.own_);
    if (others_ != other.others_) others_ = Merge(others_, other.others_);
  }

  // May be false for clocks that know the same.
  bool operator==(const Clock&) const = default;

 private:
  // Doubles hold any tick that a run can reach exactly, and unlike 64-bit integers they have a
  // vector maximum on every processor.
  using Ticks = std::array<double, kLanes>;
  struct Entry {
    int core;
    Ticks ticks;
  };
  using Entries = boost::container::small_vector<Entry, 3>;  // Sorted by core.
  struct Single {
    int core;
    Lane lane;
    Tick tick;

    auto operator<=>(const Single&) const = default;
  };
  struct Others : boost::intrusive_ref_counter<Others, boost::thread_unsafe_counter> {
    Others();
    const Ticks* Find(int core) const;
    Ticks& FindOrAdd(int core);

    Entries entries;
    std::vector<Single> singles;  // From LearnOnly, and so of any core. Sorted.
    uint64_t id;
    // The id of one that this is known to include, since the same two are merged at every flag.
    mutable uint64_t includes = 0;
  };
  using Shared = boost::intrusive_ptr<const Others>;

  static Tick TickOf(const Ticks& ticks, Lane lane) {
    return static_cast<int64_t>(ticks[static_cast<int>(lane)]);
  }
  static void Raise(Ticks& ticks, const Ticks& to) {
    using Pair [[gnu::vector_size(16)]] = double;
#pragma GCC unroll kLanes
    for (int i = 0; i < kLanes; i += 2) {
      Pair mine;
      Pair theirs;
      std::memcpy(&mine, &ticks[i], sizeof mine);
      std::memcpy(&theirs, &to[i], sizeof theirs);
      mine = mine > theirs ? mine : theirs;
      std::memcpy(&ticks[i], &mine, sizeof mine);
    }
  }
  static bool Includes(const Others& a, const Others& b);
  // Without the entry of `left_out`.
  static boost::intrusive_ptr<Others> Union(const Shared& a, const Shared& b, int left_out);
  static Shared Merge(const Shared& a, const Shared& b);

  Tick Known(int core, Lane lane) const { return core == core_ ? Own(lane) : Other(core, lane); }
  Tick Other(int core, Lane lane) const;
  bool CoversAlone(const Stamp& stamp) const;
  // Takes `others`, which must know all that the present ones do, without needless singles.
  void Adopt(const boost::intrusive_ptr<Others>& others);
  void AcquireAcrossCores(const Clock& other);

  Ticks own_ = {};
  Shared others_;
  int core_;
};

// The order as one instruction sees it when it starts.
struct Viewpoint {
  const Stamp& stamp;
  const Clock& clock;
  bool lane_is_ordered;  // Its pipe finishes each instruction before it starts the next.

  // Whether `earlier` is ordered before this instruction, or is part of it.
  bool Follows(const Stamp& earlier) const {
    if (earlier.lane == stamp.lane && earlier.core == stamp.core &&
        (lane_is_ordered || earlier.tick == stamp.tick)) {
      return true;
    }
    return clock.Covers(earlier);
  }
};

}  // namespace vnpu::check
