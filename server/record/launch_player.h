#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "server/record/batches.h"
#include "server/record/entries.h"
#include "server/record/poll_order.h"

namespace vnpu::record {

enum class Pace : uint8_t {
  // Every input arrives just when it did, which also repeats what depended on timing. That takes a
  // device that does the same work in each slice as the recorded one.
  kRecorded,
  // The device runs as far as it can before each input of the host. Withdrawn calls are left out.
  kFree,
};

// Starts one recorded launch on a device, and plays it until it is over.
class LaunchPlayer {
 public:
  struct Plan {
    v1::LaunchSpec spec;
    Pace pace = Pace::kFree;
    Edits edits;                     // Only at the free pace.
    std::vector<std::string> allow;  // For expectations.
  };

  // `entries` and `device` must outlive it, and the device must not run once it has gone.
  LaunchPlayer(const LaunchEntries& entries, device::Device& device, Plan plan);

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  // Throws the device's error for an entry that it refuses.
  bool Step(int64_t budget);

  // The recorded pace could not be kept, so the device is of no more use.
  bool lost_pace() const { return lost_pace_; }
  // Those that the host made during the launch.
  const v1::Report& expectations() const { return expectations_; }

 private:
  struct Client {
    device::ClientId id;
    ClientBatches batches;
    bool started = false;                             // Its block is on the chip.
    std::vector<const v1::Recording::Batch*> unsent;  // Until then.
  };

  int64_t StepAtRecordedPace();
  int64_t StepAtFreePace(int64_t budget);
  bool IsLeftOut(const Entry& entry) const;
  void Play(const Entry& entry);
  void Attach(const v1::Recording::Attach& attach);
  void Submit(Client& client, const v1::Recording::Batch& batch);
  void TakeReplies();
  Client& ClientOf(uint64_t number);

  const LaunchEntries& entries_;
  device::Device& device_;
  const Plan plan_;
  PollOrderKeeper order_{entries_, plan_.pace == Pace::kFree};

  std::map<uint64_t, Client> clients_;
  int next_ = 0;
  bool at_rest_ = false;
  bool awaits_clients_ = true;
  bool lost_pace_ = false;
  bool done_ = false;
  v1::Report expectations_;
};

}  // namespace vnpu::record
