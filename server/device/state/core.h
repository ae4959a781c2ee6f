// The state of one virtual core. The files named after each kind of instruction change it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/isa/chip.h"
#include "common/isa/codec.h"
#include "server/check/clock.h"
#include "server/check/gm_signals.h"
#include "server/check/race_advice.h"
#include "server/compute/compute.h"
#include "server/device/state/global_memory.h"
#include "server/device/state/io.h"
#include "server/device/state/launch_config.h"
#include "server/device/state/signal_queue.h"
#include "server/device/state/taken_scratch.h"

namespace vnpu::device {

using check::Clock;
using check::Range;
using check::Stamp;
using check::Tick;

struct Client;

// A legal instruction on its way through a pipe.
struct Work {
  // Not an aggregate, which would be cleared as a whole before the instruction is copied in.
  Work(const Instruction& issued, const Stamp& issued_as, Client* issuer, Call awaited_by)
      : instruction(issued), stamp(issued_as), client(issuer), call(awaited_by) {}

  Instruction instruction;
  Stamp stamp;
  compute::Extents extents;
  std::array<Storage*, kMaxOperands> regions = {};
  Client* client = nullptr;  // Null for an anonymous call.
  Call call;

  // What the issuer had waited for, if that was news to the pipe when this was queued.
  std::unique_ptr<Clock> issued_after;
  Tick last_scalar = 0;  // The last work of S before it in program order.
  // A Lock: how many Unlocks precede it. A soft SyncAll: its round, once it has arrived.
  int64_t turn = 0;
  Pipe unlocking_pipe = Pipe::kNone;  // A Lock: that of the Unlock before it.
  PipeSet auto_synced;                // The pipes that auto-sync makes a scalar access wait for.
  bool autosync = false;              // Its core's when it was issued; the client may be gone.
  bool met = false;  // A SyncAll: all its cores have arrived, so it cannot be withdrawn.

  Pipe pipe() const { return stamp.pipe(); }
  Range RangeOf(int operand) const { return {extents[operand].begin, extents[operand].end}; }
  bool depends_on_data() const {
    return std::ranges::any_of(extents, &compute::Extent::data_dependent);
  }
};

// Work that has started and not completed. Only the lazy and random schedules leave any.
struct Running {
  Work work;
  Clock clock;
};

struct PipeState {
  bool idle() const { return queue.empty() && running.empty(); }

  std::deque<Work> queue;
  std::vector<Running> running;
  // What is complete before the next work starts. For a core client, S's is also the issuer's.
  Clock clock;
  Tick issued = 0;
  Tick issued_access = 0;  // The last that touches memory.
  Tick started = 0;
  uint64_t held_sets = 0;
  Client* client = nullptr;    // Its own client or the core's; null if it has none.
  bool lags_issuer = false;    // The issuer has waited for something since it last issued here.
  bool watches_slots = false;  // It is on the machine's list of slot waiters.
  bool blocked = false;        // A seeded schedule has tried its head since anything changed.
  bool stuck = false;
};

struct Signal {
  Clock clock;
  Stamp origin;
};

struct Flag {
  Event event;
  int id;
  SignalQueue<Signal> sets;  // The first is the raised flag; the others are held.
  int64_t lead = 0;          // Sets minus Waits, in a core client's program order.
  Stamp last_set;
  Stamp last_wait;
};

// What all senders of one cross-core signal had done.
struct JointSignal {
  Clock clock;
  std::vector<Stamp> senders;
};

inline constexpr int kCounterMax = 15;
inline constexpr int kCounterIds = 16;
// Where the counters of mode 4 start. A cube core has 16 of them for each of its vector cores.
inline constexpr int kMode4Counters = 2 * kCounterIds;

struct Counter {
  SignalQueue<std::shared_ptr<const JointSignal>> signals;
  uint64_t taken = 0;
  std::array<Stamp, kCounterMax> recent_waits;
};

struct Mutex {
  std::optional<Stamp> locked_by;     // In program order.
  Pipe unlocking_pipe = Pipe::kNone;  // Of the last Unlock issued.
  int64_t unlocks_issued = 0;
  int64_t unlocks_done = 0;
  Signal last_unlock;
};

inline constexpr int64_t kUnitBytes = 512;

// The part of L0C that one unit flag guards.
struct L0CUnit {
  bool raised = false;
  std::shared_ptr<const Signal> last_flip;
  Tick last_large_product = 0;
};

// A cached scalar read of GM is a poll if a flush follows it, so its check waits for what does.
struct UnsettledRead {
  Stamp stamp;
  Storage* region;
  Range range;
  check::Sighting sighting;
};

// The signals that copies have brought into UB, and that the issuer has yet to look at.
struct CopiedSignals {
  Clock clock;
  Stamp origin;  // The last one's write.
  Stamp last_copy;
};

struct ScalarUnit {
  struct GmRead {
    Stamp stamp;
    uint32_t allocation = 0;
    Range range;
  };

  std::optional<UnsettledRead> unsettled;
  std::optional<CopiedSignals> copied;
  Tick last_gm_write = 0;
  std::optional<Operand> just_flushed;     // The previous instruction's; absent memory means all.
  std::pair<uint32_t, int64_t> last_read;  // The allocation and offset of the last non-poll.
  std::optional<uint64_t> polled_at;       // The launch's progress at its last read of GM.
  GmRead last_gm_read;                     // For naming a poll that times out.
  bool shares_tick = false;  // The previous instruction was a scalar access that nobody can watch.
};

// What legality found for an instruction that computes.
struct Placement {
  compute::Extents extents;
  std::array<Storage*, kMaxOperands> regions = {};
  check::Lane lane = check::kIssuerLane;  // kIssuerLane: nothing is cached.
  int gm_operand = -1;                    // Its index, or -1.
  int64_t gm_offset = 0;
};

// A client's batches, decoded only as they are issued.
struct Feed {
  struct Entry {
    std::string packed;
    Call call;
    std::vector<check::SiteId> sites;  // Empty: the client's table.
    bool last_is_withdrawn = false;
  };

  std::list<Entry> batches;
  Decoder decoder;                    // At the first batch, once `started`.
  std::vector<Placement> placements;  // One for each of the decoder's registers.
  bool started = false;
  bool closed = false;  // The last batch has come.
  size_t bytes = 0;
  std::vector<check::SiteId> sites = {0};
};

struct Client {
  enum class State : uint8_t { kExpected, kAttached, kFinished, kHalted, kLost };

  bool active() const { return state == State::kExpected || state == State::kAttached; }
  // The pipe whose progress it must see before it can issue again, or null.
  const PipeState* holder() const {
    const bool held = last_pipe != nullptr && (awaited != 0 || last_pipe->queue.size() > may_queue);
    return held ? last_pipe : nullptr;
  }

  ClientId id = 0;
  Seat seat;
  State state = State::kExpected;
  std::string host;
  Ticket attaching = 0;  // Answered when its block starts.
  std::unique_ptr<Feed> feed;
  const PipeState* last_pipe = nullptr;
  size_t may_queue = 0;
  Ticket awaited = 0;
  bool tries_only = false;
};

inline constexpr int kEventIds = 8;
inline constexpr int kMutexes = 32;

struct Core {
  Core(int core_number, CoreKind core_kind, PipeSet core_pipes)
      : number(core_number), kind(core_kind), has(core_pipes) {
    for (PipeState& pipe : pipes_) pipe.clock = Clock(number);
  }

  PipeState& operator[](Pipe pipe) { return pipes_[static_cast<int>(pipe) - 1]; }
  const PipeState& operator[](Pipe pipe) const { return pipes_[static_cast<int>(pipe) - 1]; }
  Pipe NameOf(const PipeState& pipe) const { return kPipes[&pipe - pipes_.data()]; }

  Flag& FlagOf(Event event, int id) {
    Flag*& flag = flag_index_[static_cast<int>(event) * kEventIds + id];
    if (flag == nullptr) flag = &flags.emplace_back(Flag{event, id});
    return *flag;
  }
  // Null unless a legal instruction has named it. Takes any event and id.
  Flag* FindFlag(Event event, uint32_t id) {
    const size_t index = static_cast<size_t>(event) * kEventIds + id;
    return id < kEventIds && index < flag_index_.size() ? flag_index_[index] : nullptr;
  }

  // All that is complete once the pipe's work so far is.
  Clock Drained(Pipe pipe) const {
    Clock clock = (*this)[pipe].clock;
    clock.Advance(pipe, (*this)[pipe].started);
    return clock;
  }
  // Call after S's clock has grown.
  void IssuerWaited() {
    if (!has_issuer) return;
    for (PipeState& pipe : pipes_) pipe.lags_issuer = true;
  }

  const int number;
  const CoreKind kind;
  const PipeSet has;
  std::vector<Client*> clients;
  std::vector<Ticket> tries;  // Calls to withdraw if they are still there when it comes to rest.
  bool has_issuer = false;    // A core client drives it.
  bool autosync = false;
  bool runnable = false;
  bool done = false;
  size_t queued = 0;  // In all queues together.
  Tick tick = 0;      // Of a core client.
  int64_t open_waits = 0;

  std::array<std::unique_ptr<Storage>, kMemoryCount> memories;
  std::deque<Flag> flags;
  std::map<int, Counter> counters;
  // By mode and id: cross-core Sets that the mode's other senders have yet to match.
  std::map<std::pair<int, int>, SignalQueue<Signal>> unmatched_sets;
  std::map<int, Mutex> mutexes;
  std::vector<L0CUnit> l0c_units;  // Empty until the first cube instruction starts.
  ScalarUnit scalar;
  TakenScratch taken_scratch;
  compute::Registers registers;
  check::RecentSync recent;

 private:
  std::array<PipeState, std::size(kPipes)> pipes_;
  std::array<Flag*, 128 * kEventIds> flag_index_ = {};
};

}  // namespace vnpu::device
