// The source lines on which someone wrote a flag or a pipe barrier, and which of them belong
// together.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "server/device/state/launch_config.h"
#include "server/record/batches.h"

namespace vnpu::analysis {

using record::ClientBatches;
using record::Edits;
using record::LaunchEntries;
using record::Replacement;

// Lines that go or stay together.
using Group = std::vector<int>;

struct SyncLine {
  v1::FindingSite site;  // Where it first ran.
  Instruction first;
  bool varies = false;  // Not all that it issued was the same as `first`.

  // Some launch needs it, or could not show that it does not.
  bool kept = false;
  std::optional<Replacement> advised;
  // Itself, or a line that must go or stay with it, because a Set of one met a Wait of the other.
  int partner = 0;
  int next = 0;  // In the ring of its group's lines.
};

// Of all launches of a device, so that the advice for one does not break another.
class SyncLines {
 public:
  // Adds the line if it is new.
  int NumberOf(const v1::Site& site, const Instruction& instruction);
  void Join(int a, int b);
  // The same for all lines that must go or stay together.
  int GroupOf(int line);
  // Those lines, ascending.
  Group MembersOf(int line) const;

  SyncLine& operator[](int line) { return lines_[line]; }
  const SyncLine& operator[](int line) const { return lines_[line]; }
  int size() const { return static_cast<int>(lines_.size()); }

 private:
  std::map<std::tuple<std::string, uint32_t, std::string>, int> numbers_;
  std::deque<SyncLine> lines_;
};

// Goes through the instructions of one launch, and adds what it learns to the lines.
class SyncSurvey {
 public:
  struct Use {
    uint64_t executions = 0;
    std::vector<const v1::Site*> sites;
    // Of its first execution.
    uint64_t client = 0;
    int64_t position = 0;
  };
  // Some of one client's instructions, which count from 0.
  struct Stretch {
    uint64_t client = 0;
    int64_t begin = 0;
    int64_t end = 0;
  };

  SyncSurvey(const LaunchEntries& entries, const device::LaunchConfig& config, SyncLines& lines)
      : entries_(entries), config_(config), lines_(lines) {}

  // Does about `budget` instructions' worth of work, and returns true if there is more to do.
  bool Step(int64_t budget);

  // Of the lines that the launch ran, by number.
  const std::map<int, Use>& uses() const { return uses_; }
  // The lowest that no flag of the launch has with this event.
  int FreeId(Event event) const;
  // They refer to `replacement`.
  Edits EditsOf(const Group& group, const Replacement& replacement) const;
  int64_t instructions() const { return instructions_; }

  // Whether all order between a core's pipes runs forwards in its program, and none is there only
  // because other order is missing, as that of auto-sync and of polls is.
  bool is_plain() const { return is_plain_; }
  // Whether it stays so with what earlier launches advised for the line, and gains no order by
  // that.
  bool StaysPlainWithAdviceFor(const SyncLine& line) const;

  // The first executions of a group that the launch ran, and `margin` instructions on both sides.
  Stretch Around(const Group& group, int64_t margin) const;
  void Read(const Stretch& stretch, const ClientBatches::Visit& visit) const;
  CoreKind KindOf(const Stretch& stretch) const;
  // All of its core's that could be in a race.
  PipeSet PipesThatMayClash(const Stretch& stretch) const;

 private:
  static constexpr int kNoLine = -1;

  struct Client {
    uint64_t number;
    device::Seat seat;
    ClientBatches batches;
    std::vector<int> since_vector;  // The lines since its last vector instruction.
    int64_t position = 0;           // Of its next instruction.
    std::map<int64_t, const v1::Recording::Batch*> batch_at;  // By their first instruction.
  };
  // The Sets of a flag that await their Wait, or the other way round.
  struct Unpaired {
    uint8_t op = 0;
    std::deque<int> lines;
  };

  void Visit(Client& client, const Instruction& instruction, const v1::Site* site);
  bool IsPlain(const Instruction& instruction) const;
  bool HasFlag(Event event, int id) const;
  int LineOf(const Client& client, const Instruction& instruction, const v1::Site* site);
  void Pair(int core, const Instruction& flag, int line);

  const LaunchEntries& entries_;
  const device::LaunchConfig& config_;
  SyncLines& lines_;

  int next_ = 0;
  std::map<uint64_t, Client> clients_;
  std::unordered_map<const v1::Site*, int> lines_by_site_;
  std::map<std::tuple<Event, int, int>, Unpaired> flags_;  // By event, id and core.
  std::map<int, Use> uses_;
  int64_t instructions_ = 0;
  bool is_plain_ = entries_.precedences().empty();
  bool has_scalar_accesses_ = false;
};

}  // namespace vnpu::analysis
