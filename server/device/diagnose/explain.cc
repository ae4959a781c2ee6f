#include "server/device/diagnose/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/isa/describe.h"
#include "common/isa/names.h"
#include "common/isa/views.h"
#include "server/device/diagnose/hangs.h"
#include "server/device/diagnose/near_misses.h"
#include "server/device/exec/barriers.h"
#include "server/device/exec/counters.h"
#include "server/device/exec/l0c_order.h"
#include "server/device/exec/slots.h"

namespace vnpu::device {
namespace {

// How many parties a sentence names.
constexpr size_t kNamedParties = 2;

class Explainer {
 public:
  Explainer(const Machine& machine, Seat seat) : machine_(machine), result_{.seat = seat} {}

  Explanation Run() {
    result_.stamp = work_.stamp;
    result_.instruction = Describe(in_);
    if (in_.kind == Kind::kFlag) result_.flag = {FlagView(in_).event(), FlagView(in_).event_id()};
    if (in_.Is(Kind::kCounter, CounterOp::kWait)) result_.flag = {.id = CounterView(in_).flag_id()};
    const Seat who{core_.number, IsIssuers(work_) ? Pipe::kNone : work_.pipe()};
    result_.sentence =
        fmt::format("{} waits in {} {}", machine_.NameOf(who), result_.instruction, Cause());
    return std::move(result_);
  }

 private:
  static bool IsIssuers(const Work& work) {
    return work.stamp.in_program_order && work.pipe() == Pipe::S;
  }

  std::string At(const Stamp& stamp) const {
    return machine_.sites.At(stamp.site, work_.stamp.site);
  }

  std::string AddParty(Seat seat, std::string_view state, std::string_view predicate) {
    result_.parties.push_back({seat, state});
    return std::string(predicate);
  }

  // These two return a predicate, such as "has finished", and add its subject to the parties.
  std::string PipeDoing(const Core& core, Pipe pipe) {
    const Seat seat{core.number, pipe};
    if (core[pipe].queue.empty()) return AddParty(seat, "working", "is still at work");
    const Work& next = core[pipe].queue.front();
    return AddParty(seat, "waiting",
                    fmt::format("is held by {}{}", Describe(next.instruction), At(next.stamp)));
  }

  std::string ClientDoing(const Core& core, Pipe pipe) {
    const Client* client = core[pipe].client;
    const PipeState* holder = client != nullptr ? client->holder() : nullptr;
    if (holder != nullptr) {
      const bool full = holder->queue.size() > machine_.config.queue_depth;
      const Pipe held = core.NameOf(*holder);
      if (!full) return PipeDoing(core, held);
      return fmt::format("is held by the full queue of {}, which {}", Name(held),
                         PipeDoing(core, held));
    }
    const bool on_one_pipe = client != nullptr ? client->seat.pipe != Pipe::kNone : &core == &core_;
    const Seat seat{core.number, on_one_pipe ? pipe : Pipe::kNone};
    if (client == nullptr && !machine_.config.open) {
      return AddParty(seat, "no-client", "has no client");
    }
    switch (client != nullptr ? client->state : Client::State::kAttached) {
      case Client::State::kExpected:
        return AddParty(seat, "not-arrived", "has not arrived");
      case Client::State::kAttached:
        return AddParty(seat, "not-issued", "has not issued it yet");
      case Client::State::kFinished:
        return AddParty(seat, "finished", "has finished");
      case Client::State::kHalted:
        return AddParty(seat, "stuck", "is stuck");
      default:
        return AddParty(seat, "lost", "was lost");
    }
  }

  // What a core with any number of clients is doing.
  std::string CoreDoing(const Core& core) {
    const std::string name = machine_.topology.NameOf(core.number);
    Pipe pipe = Pipe::S;
    for (const Client* client : core.clients) {
      if (client->seat.pipe != Pipe::kNone && (pipe == Pipe::S || client->active())) {
        pipe = client->seat.pipe;
      }
    }
    if (core[pipe].client == nullptr || core[pipe].client->holder() == nullptr) {
      for (const Pipe other : kPipes) {
        if (core[other].queue.empty() || (&core == &core_ && other == work_.pipe())) continue;
        return fmt::format("{} of {} {}", Name(other), name, PipeDoing(core, other));
      }
    }
    return name + " " + ClientDoing(core, pipe);
  }

  std::string CoresDoing(const std::vector<int>& cores) {
    std::vector<std::string> parts;
    parts.reserve(cores.size());
    for (const int core : cores) parts.push_back(CoreDoing(*machine_.cores.at(core)));
    if (parts.size() > kNamedParties + 1) {
      parts[kNamedParties] = fmt::format("{} more are missing", parts.size() - kNamedParties);
      parts.resize(kNamedParties + 1);
    }
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  // Why another pipe of this core has not run the Set or the Wait that is needed.
  std::string PartnerDoing(SyncOp op, Event event, int id) {
    return PartnerDoing(op == SyncOp::kSet ? SourceOf(event) : DestinationOf(event),
                        IsFlag(op, event, id));
  }

  template <typename Matches>
  std::string PartnerDoing(Pipe pipe, Matches is_needed) {
    const Client* client = core_[pipe].client;
    const bool can_issue =
        client != nullptr ? client->active() && client->holder() == nullptr : machine_.config.open;
    if (HasWork(core_[pipe], is_needed) || (can_issue && !core_[pipe].queue.empty())) {
      return fmt::format("{} {}", Name(pipe), PipeDoing(core_, pipe));
    }
    if (!core_.has_issuer) return fmt::format("{} {}", Name(pipe), ClientDoing(core_, pipe));
    const std::string doing = ClientDoing(core_, pipe);
    if (client->holder() == &core_[work_.pipe()] && core_[work_.pipe()].queue.size() == 1) {
      return "none is queued, and the issuer cannot get past this instruction to issue one";
    }
    return "none is queued, and the issuer " + doing;
  }

  std::string Cause() {
    const bool is_sync_all = in_.Is(Kind::kCounter, CounterOp::kSyncAll);
    const bool has_barrier = in_.kind == Kind::kBarrier || in_.kind == Kind::kSlot || is_sync_all;
    if (has_barrier && !BarrierIsClear(core_, work_)) return BarrierCause();
    if (in_.Is(Kind::kFlag, SyncOp::kWait)) {
      result_.near_miss = FlagNearMiss(machine_, core_, work_);
      return fmt::format(
          "for a SetFlag from {}, but {}", Name(SourceOf(FlagView(in_).event())),
          PartnerDoing(SyncOp::kSet, FlagView(in_).event(), FlagView(in_).event_id()));
    }
    if (in_.kind == Kind::kSlot) return SlotCause();
    if (is_sync_all) return SyncAllCause();
    if (const std::optional<Range> unit = AwaitedUnit(core_, work_)) return UnitFlagCause(*unit);
    if (in_.Is(Kind::kCounter, CounterOp::kWait)) return CounterCause();
    if (in_.Is(Kind::kMutex, SyncOp::kWait) && work_.turn > 0) {
      return fmt::format("for the Unlock from {0}, but {0} {1}", Name(work_.unlocking_pipe),
                         PipeDoing(core_, work_.unlocking_pipe));
    }
    for (const Pipe pipe : kPipes) {
      if (work_.auto_synced.Has(pipe) && !core_[pipe].idle()) {
        return fmt::format("for the flag that auto-sync puts after {0}, but {0} {1}", Name(pipe),
                           PipeDoing(core_, pipe));
      }
    }
    return "for its turn";
  }

  std::string UnitFlagCause(Range unit) {
    const bool is_mmad = work_.pipe() == Pipe::M;
    result_.bytes = {std::string(Name(Memory::L0C)), Memory::L0C, 0, unit};
    return fmt::format("for the unit flag of {} to be {} with unitFlag 3, but {}",
                       result_.bytes->Describe(),
                       is_mmad ? "dropped by a Fixpipe" : "raised by an Mmad",
                       PartnerDoing(is_mmad ? Pipe::FIX : Pipe::M, FlipsUnitFlags));
  }

  std::string BarrierCause() {
    const auto covers = [&](Pipe pipe) { return pipe == work_.pipe() || CoversAllPipes(work_); };
    for (const Pipe pipe : kPipes) {
      if (pipe == work_.pipe() || !covers(pipe) || core_[pipe].idle()) continue;
      return fmt::format("for {0} to drain, but {0} {1}", Name(pipe), PipeDoing(core_, pipe));
    }
    for (const Flag& flag : core_.flags) {
      if (flag.sets.size() < 2 || !covers(SourceOf(flag.event))) continue;
      return fmt::format(
          "for SetFlag {} {}{}, which is held until a WaitFlag drops the flag, but {}",
          Name(flag.event), flag.id, At(flag.sets.back().origin),
          PartnerDoing(SyncOp::kWait, flag.event, flag.id));
    }
    return "for earlier work of its pipe";
  }

  std::vector<int> OtherCores() const {
    std::vector<int> others;
    for (const auto& [number, core] : machine_.cores) {
      if (number != core_.number && core->kind != CoreKind::kAic) others.push_back(number);
    }
    // Those that take part at all are of more interest than those that never did.
    std::ranges::stable_partition(
        others, [&](int core) { return !machine_.cores.at(core)->clients.empty(); });
    return others;
  }

  std::string SlotCause() {
    Storage& workspace = *work_.regions[0];
    const Range range = work_.RangeOf(0);
    const auto op = SlotView(in_).op();
    result_.bytes = workspace.Locate(range);
    if (op != SlotOp::kIBSet && op != SlotOp::kIBWait) return LoopCause(workspace, range);

    const int32_t value = ValueAt(machine_, workspace, range.begin);
    const std::string slot = workspace.Describe(range);
    if (value != 0 && value != 1) {
      return fmt::format(
          "for the slot {} to be {}, but it holds {}, which no IBSet or IBWait clears", slot,
          op == SlotOp::kIBSet ? 0 : 1, value);
    }
    const auto known = machine_.slots.find({workspace.allocation, range.begin});
    Stamp partner;
    if (known != machine_.slots.end()) {
      partner = op == SlotOp::kIBSet ? known->second.last_wait : known->second.last_set;
    }
    // By convention, blockIdx names the core that sets.
    const std::optional<int> named =
        machine_.topology.Find(CoreKind::kAiv, SlotView(in_).block_idx());
    std::vector<int> parties = OtherCores();
    if (partner.tick != 0 && partner.core != core_.number) {
      parties = {partner.core};
    } else if (op == SlotOp::kIBWait && named && *named != core_.number) {
      parties = {*named};
    }
    const std::string doing = parties.empty() ? "there is no other core" : CoresDoing(parties);
    result_.near_miss = SlotNearMiss(machine_, work_);
    if (op == SlotOp::kIBWait)
      return fmt::format("for an IBSet on the slot {}, but {}", slot, doing);
    const bool set_here = known != machine_.slots.end() && known->second.last_set.tick != 0;
    return fmt::format("for an IBWait to take the signal that is still in the slot {}{}, but {}",
                       slot, set_here ? " (set" + At(known->second.last_set) + ")" : "", doing);
  }

  std::string LoopCause(Storage& workspace, Range range) {
    const bool is_sync_all = in_.Is(Kind::kSlot, SlotOp::kSyncAll);
    const int64_t wanted = is_sync_all ? work_.turn : SlotView(in_).value();
    const bool exact = in_.Is(Kind::kSlot, SlotOp::kAwaitEqual);
    std::vector<int> missing;
    std::string first;
    for (int64_t at = range.begin; at < range.end; at += kSlotBytes) {
      const int32_t value = ValueAt(machine_, workspace, at);
      if (exact ? value == wanted : value >= wanted) continue;
      if (first.empty()) {
        first = fmt::format("for the slot {} to go from {} to {}",
                            workspace.Describe({at, at + kSlotBytes}), value, wanted);
      }
      const int index = static_cast<int>((at - range.begin) / kSlotBytes);
      const std::optional<int> owner = machine_.topology.Find(CoreKind::kAiv, index);
      if (is_sync_all && owner && *owner != core_.number) missing.push_back(*owner);
    }
    if (first.empty()) return "for its turn";
    if (missing.empty()) missing = OtherCores();
    return fmt::format("{}, but {}", first,
                       missing.empty() ? "there is no other core" : CoresDoing(missing));
  }

  std::string SyncAllCause() {
    std::vector<int> missing;
    for (const auto& [number, other] : machine_.cores) {
      if (!TakesPart(*other, core_, in_)) continue;
      if (!IsAt(machine_, *other, in_) ||
          !BarrierIsClear(*other, (*other)[Pipe::S].queue.front())) {
        missing.push_back(number);
      }
    }
    return missing.empty() ? "for its turn" : "for the other cores, but " + CoresDoing(missing);
  }

  std::string CounterCause() {
    result_.near_miss = CounterNearMiss(machine_, core_, work_);
    const std::vector<Senders> sources = SourcesOf(machine_, core_, in_);
    const auto has_set = [&](const Senders& senders) {
      return std::ranges::count_if(senders.cores, [&](int core) {
        return HasUnmatchedSet(*machine_.cores.at(core), senders);
      });
    };
    // The mode that is furthest along, or else the one that the wait names, is the one meant.
    const Senders& meant = *std::ranges::max_element(sources, {}, [&](const Senders& senders) {
      return std::pair(has_set(senders), senders.mode == CounterView(in_).mode());
    });
    std::vector<int> missing = meant.cores;
    std::erase_if(missing,
                  [&](int core) { return HasUnmatchedSet(*machine_.cores.at(core), meant); });
    return fmt::format(
        "for a signal; in mode {} it has {} of the {} CrossCoreSetFlag that it needs, and {}",
        meant.mode, has_set(meant), meant.cores.size(), CoresDoing(missing));
  }

  const Machine& machine_;
  Explanation result_;
  const Core& core_ = *machine_.cores.at(result_.seat.core);
  const Work& work_ = core_[result_.seat.pipe].queue.front();
  const Instruction& in_ = work_.instruction;
};

}  // namespace

Explanation Explain(const Machine& machine, Seat seat) { return Explainer(machine, seat).Run(); }

std::vector<Explanation> ExplainAll(const Machine& machine) {
  std::vector<Explanation> waits;
  for (const auto& [number, core] : machine.cores) {
    for (const Pipe pipe : kPipes) {
      const PipeState& state = (*core)[pipe];
      if (!state.queue.empty() && !state.stuck) waits.push_back(Explain(machine, {number, pipe}));
    }
  }
  return waits;
}

std::string StatusText(const Explanation& explanation) {
  if (explanation.near_miss.empty()) return explanation.sentence;
  return explanation.sentence + "\nnear miss: " + explanation.near_miss;
}

}  // namespace vnpu::device
