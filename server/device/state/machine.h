#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/check/findings.h"
#include "server/check/memory_checker.h"
#include "server/device/state/core.h"
#include "server/device/state/deferred_work.h"
#include "server/device/state/observer.h"
#include "server/device/state/poll_gate.h"

namespace vnpu::device {

inline constexpr int64_t kSlotBytes = 32;

struct Slot {
  struct Change : Signal {
    int32_t value;
    SlotOp op;
  };

  std::vector<Change> changes;  // The last few, while the value rose; the latest is last.
  Stamp last_set;
  Stamp last_wait;
  int32_t block_idx = 0;  // As the last IBSet named it.
  int32_t event_id = 0;
  bool mix = false;
  int64_t workspace = 0;       // Its offset.
  bool zeroed_by_all = false;  // Of a soft SyncAll's first slot.
};

// Why an instruction cannot run.
struct Fault {
  FindingKind kind;
  std::string message;
  std::optional<check::MemoryRange> bytes;  // The access at fault, if there is one.
};

// All that the instructions of one launch act on.
struct Machine {
  Machine(LaunchConfig launch_config, GlobalMemory& device_gm, const Limits& limits,
          Outbox& device_outbox);

  // Has the stepping loop look at the core again.
  void Wake(Core& core) {
    if (!core.runnable) runnable.push_back(&core);
    core.runnable = true;
  }
  // Any write to a slot may end a wait.
  void WroteGm(const Storage& region, Range range) {
    if (!slot_waiters.empty()) WakeSlotWaiters(region, range);
  }
  // Has `clock`, which is that of `wait`, take a signal.
  void Receive(Clock& clock, const Signal& signal, const Stamp& wait) const {
    clock.Acquire(signal.clock);
    if (observer != nullptr) observer->Signalled(signal.origin, wait);
  }
  // Answers the call that awaits `work`, if there is one.
  void Answer(Work& work, Reply reply);
  // Stops the launch once the current instruction returns.
  void Raise(Fault fault, const Work& work);

  Storage& LocalMemory(Core& core, Memory memory) const;
  void RemoveCore(int number);
  Storage& OwnWorkspace();
  // How many ranges, cache lines and slots are remembered.
  int64_t CountCheckedRanges();
  // "MTE2 of aiv0", or "aiv0" for a whole core.
  std::string NameOf(Seat seat) const;

  const LaunchConfig config;
  const Chip& chip = config.chip;
  const Topology& topology = config.topology;
  GlobalMemory& gm;
  Outbox& outbox;
  Observer* observer = nullptr;
  PollGate* gate = nullptr;

  check::SiteTable sites;
  check::FindingLog findings;
  check::RaceAdvisor advisor;
  check::MemoryChecker checker;
  check::UsedIds used_ids;
  std::vector<check::Diagnosis*> void_if_gm_is_written;

  std::map<int, std::unique_ptr<Core>> cores;  // Those whose block is on the chip.
  std::deque<Core*> runnable;
  // After the cores, whose memories its jobs use. Awaiting it changes nothing that can be seen.
  mutable DeferredWork deferred;

  struct SlotWaiter {
    Core* core;
    Pipe pipe;
    const Storage* region;
    Range range;
  };
  std::map<std::pair<uint32_t, int64_t>, Slot> slots;  // By allocation and offset.
  std::vector<SlotWaiter> slot_waiters;
  SignalRoom signal_room;

  struct Stop {
    check::Diagnosis diagnosis;
    Client* client;
  };
  std::optional<Stop> stop;

  int64_t budget = 0;  // What is left of this slice of work.
  uint64_t instructions = 0;
  uint64_t progress = 0;  // Grows with everything but polling.

 private:
  void WakeSlotWaiters(const Storage& region, Range range);

  std::unique_ptr<Storage> own_workspace_;
};

// The event ids that the launch's own workspace has slots for.
inline constexpr int kOwnWorkspaceEvents = 256;

}  // namespace vnpu::device
