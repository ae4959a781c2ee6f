#include "server/check/race_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "common/isa/names.h"

namespace vnpu::check {
namespace {

using Entry = RecentSync::Entry;
using enum RecentSync::What;

constexpr int kFirstIdOfSyncAll = 11;
// A whole pair this few instructions ahead of an access was probably meant to follow it.
constexpr Tick kJustBefore = 3;

// The pipes between which a queue hands its buffers on and back.
struct QueueRoute {
  Memory memory;
  Pipe filler;
  Pipe user;
  std::string_view kind;
};
constexpr QueueRoute kQueueRoutes[] = {
    {Memory::UB, Pipe::MTE2, Pipe::V, "a VECIN queue"},
    {Memory::UB, Pipe::V, Pipe::MTE3, "a VECOUT queue"},
    {Memory::UB, Pipe::MTE2, Pipe::MTE3, "a TQueBind from VECIN to VECOUT"},
    {Memory::L1, Pipe::MTE2, Pipe::MTE1, "an A1 or B1 queue"},
    {Memory::L0A, Pipe::MTE1, Pipe::M, "an A2 queue"},
    {Memory::L0B, Pipe::MTE1, Pipe::M, "a B2 queue"},
    {Memory::L0C, Pipe::M, Pipe::FIX, "a CO1 queue"},
};

std::string_view HazardOf(const Race& race) {
  if (!Writes(race.second.mode)) return "read-after-write";
  return Writes(race.first.mode) ? "write-after-write" : "write-after-read";
}

template <typename Matches>
const Entry* Latest(const RecentSync& recent, const SiteTable& sites, Matches matches) {
  const Entry* latest = nullptr;
  for (const Entry& entry : recent.entries()) {
    if (entry.tick > (latest != nullptr ? latest->tick : 0) && !sites[entry.site].library &&
        matches(entry)) {
      latest = &entry;
    }
  }
  return latest;
}

bool OnlySyncBetween(const RecentSync& recent, Tick from, Tick to) {
  const auto inside = [&](const Entry& entry) { return entry.tick > from && entry.tick < to; };
  return from + std::ranges::count_if(recent.entries(), inside) + 1 == to;
}

}  // namespace

Race::Cause CauseOf(const Conflict& conflict, Mode mode, const Viewpoint& view) {
  const Access& earlier = conflict.earlier;
  if (earlier.core == view.stamp.core) return Race::Cause::kUnknown;
  const auto follows = [&](Lane lane, Tick tick) {
    return view.clock.Covers({.tick = tick, .core = earlier.core, .lane = lane});
  };
  if (earlier.in_program_order &&
      (follows(Pipe::S, earlier.tick + 1) || view.clock.CoversAloneAfter(earlier))) {
    return Race::Cause::kOvertakenInGm;
  }
  for (int lane = 0; lane < kLanes && earlier.in_program_order; ++lane) {
    if (follows(static_cast<Lane>(lane), earlier.tick + 1)) return Race::Cause::kOvertaken;
  }
  // A reader that has waited for none of the writer's copies lacks more than the way back.
  const bool reused = conflict.rewrite && (Writes(mode) || follows(earlier.lane, 1));
  return reused ? Race::Cause::kReused : Race::Cause::kUnknown;
}

std::string RaceAdvisor::NearMiss(const Stamp& first, const Stamp& second,
                                  const RecentSync& recent) const {
  const Pipe from = first.pipe();
  const Pipe to = second.pipe();
  const auto latest = [&](auto matches) { return Latest(recent, sites_, matches); };
  const auto between = [&](const Entry& e) { return e.tick > first.tick && e.tick < second.tick; };
  const auto joins = [](const Entry& e, Pipe source, Pipe destination) {
    return e.what == kSet && SourceOf(e.event) == source && DestinationOf(e.event) == destination;
  };
  const auto wait_between = [&](const Entry& set) {
    return latest([&](const Entry& e) {
      return e.what == kWait && e.event == set.event && e.id == set.id && between(e);
    });
  };
  // A pair with other work on both sides of it has a job of its own, and is no near miss.
  const auto follows_first = [&](const Entry& set) {
    return OnlySyncBetween(recent, first.tick, set.tick);
  };
  const auto precedes_second = [&](const Entry& set) {
    const Entry* wait = wait_between(set);
    return wait != nullptr && OnlySyncBetween(recent, wait->tick, second.tick);
  };
  const auto name = [&](const Entry& set) {
    return fmt::format("SetFlag {} {}{}", Name(set.event), set.id,
                       sites_.At(set.site, second.site));
  };

  if (from == to) {
    const Entry* set =
        latest([&](const Entry& e) { return e.what == kSet && e.pipe == from && between(e); });
    return set != nullptr ? name(*set) + " is no barrier for its own pipe" : "";
  }
  if (const Entry* set = latest([&](const Entry& e) { return joins(e, from, to) && between(e); })) {
    return fmt::format("{} is waited for too late, or never", name(*set));
  }
  if (const Entry* set = latest([&](const Entry& e) {
        return joins(e, from, to) && e.tick < first.tick &&
               (first.tick - e.tick <= kJustBefore || wait_between(e) != nullptr);
      })) {
    return fmt::format("{} is set too early: it stands before {}", name(*set),
                       sites_.Position(first.site, second.site));
  }
  if (const Entry* set = latest([&](const Entry& e) {
        return joins(e, to, from) && between(e) && (follows_first(e) || precedes_second(e));
      })) {
    return fmt::format("{} is reversed: it makes {} wait for {}", name(*set), Name(from), Name(to));
  }
  if (const Entry* set = latest([&](const Entry& e) {
        return e.what == kSet && between(e) &&
               ((SourceOf(e.event) == from && precedes_second(e)) ||
                (DestinationOf(e.event) == to && follows_first(e)));
      })) {
    return fmt::format("{} is on the wrong pipe: it makes {} wait for {}", name(*set),
                       Name(DestinationOf(set->event)), Name(SourceOf(set->event)));
  }
  if (const Entry* barrier = latest([&](const Entry& e) {
        return e.what == kBarrier && between(e) && (e.pipe == from || e.pipe == to) &&
               (follows_first(e) || OnlySyncBetween(recent, e.tick, second.tick));
      })) {
    return fmt::format("PipeBarrier {0}{1} orders {0} only with itself", Name(barrier->pipe),
                       sites_.At(barrier->site, second.site));
  }
  const bool uses_queues = std::ranges::any_of(
      recent.entries(), [&](const Entry& e) { return e.what == kSet && sites_[e.site].library; });
  if (!uses_queues || from == Pipe::S || to == Pipe::S) return "";
  return "a queue orders a buffer only from its EnQue to its DeQue, and from its FreeTensor to its "
         "next AllocTensor";
}

// The start of a fix for bytes of a queue, or nothing if no queue could order the two accesses.
std::string RaceAdvisor::FixByQueue(const Race& race) const {
  const KernelContext* context = sites_.ContextOf(race.second.site);
  const std::optional<Buffer> buffer = context ? BufferAt(*context, race.bytes) : std::nullopt;
  if (!buffer || buffer->kind != "queue") return "";
  const bool hands_on = Writes(race.first.mode);
  const Pipe filler = (hands_on ? race.first : race.second).pipe();
  const Pipe user = (hands_on ? race.second : race.first).pipe();
  const auto* route = std::ranges::find_if(kQueueRoutes, [&](const QueueRoute& each) {
    return each.memory == race.bytes.memory && each.filler == filler && each.user == user;
  });
  if (route == std::end(kQueueRoutes)) return "";
  return fmt::format(
      "in {}, call {} after {} and {} before {}; otherwise ", route->kind,
      hands_on ? "EnQue" : "FreeTensor only", sites_.Position(race.first.site, race.second.site),
      hands_on ? "DeQue" : "AllocTensor", sites_.Position(race.second.site, race.second.site));
}

std::string RaceAdvisor::FixOnOneCore(const Race& race, const UsedIds& used) const {
  const Pipe from = race.first.pipe();
  const Pipe to = race.second.pipe();
  const std::string first = sites_.Position(race.first.site, race.second.site);
  const std::string second = sites_.Position(race.second.site, race.second.site);
  if (!chip_.Has(Feature::kPipeBarrier)) {
    // No queue orders S.
    if (from == Pipe::S || to == Pipe::S) return "";
    return fmt::format("pass the buffer through a TQue: chip {} has no SetFlag or PipeBarrier",
                       chip_.name);
  }
  // A new Wait behind one whose Set is not yet issued could block that Set, and hang.
  const bool may_hang = race.second.behind_open_wait && !race.first.behind_open_wait;
  const std::string_view put = race.second.behind_open_wait && race.first.behind_open_wait
                                   ? "first make each flag's Sets and Waits alternate, then put"
                                   : "put";
  if (from == to) return fmt::format("put PipeBarrier {} before {}", Name(from), second);

  const std::optional<Event> event = EventBetween(from, to);
  const int id = event ? std::countr_one(used.of_event[static_cast<int>(*event)]) : 0;
  const bool has_flag =
      event && chip_.Has(Feature::kSetFlag) && id < std::min(chip_.event_ids, kFirstReservedId);
  if (!has_flag && race.second.in_program_order) {
    if (may_hang) return fmt::format("put PipeBarrier ALL after {}", first);
    return fmt::format("{} PipeBarrier ALL before {}", put, second);
  }
  if (!has_flag) {
    return fmt::format("give both pipes to one core client, with PipeBarrier ALL before {}",
                       second);
  }
  // A Set and a Wait in different passes of a loop would need an extra Set before the loop.
  const bool in_one_pass = std::is_lt(sites_.SourceOrder(race.first.site, race.second.site));
  if (may_hang && !in_one_pass) return fmt::format("put PipeBarrier ALL after {}", first);
  if (!race.second.in_program_order || may_hang) {
    return fmt::format("put SetFlag {0} {1} after {2} and WaitFlag {0} {1} before {3}",
                       Name(*event), id, first, second);
  }
  return fmt::format("{3} SetFlag {0} {1} and WaitFlag {0} {1} before {2}", Name(*event), id,
                     second, put);
}

std::string RaceAdvisor::FixAcrossCores(const Race& race, const UsedIds& used) const {
  const int from = race.first.core;
  const int to = race.second.core;
  if (oversubscribed_ || !chip_.Has(Feature::kSlots)) {
    return "give each block bytes of its own, or split the work into two launches: these blocks "
           "cannot synchronise";
  }
  if (IsSlotAccess(race.first.mode) || IsSlotAccess(race.second.mode)) {
    return "leave the workspace to the calls that synchronise, and zero it before the launch; or "
           "for "
           "a soft SyncAll, have every core zero all of it first";
  }
  const std::string first = sites_.Position(race.first.site, race.second.site);
  const std::string second = sites_.Position(race.second.site, race.second.site);
  // S cannot send a cross-core flag.
  if (race.cause == Race::Cause::kOvertakenInGm ||
      (race.cause == Race::Cause::kOvertaken && race.first.pipe() == Pipe::S)) {
    return fmt::format("put PipeBarrier ALL after {} on {}", first, topology_.NameOf(from));
  }
  if (race.cause == Race::Cause::kOvertaken) {
    return fmt::format("put PipeBarrier ALL after {} on {}, or send the signal from {}", first,
                       topology_.NameOf(from), Name(race.first.pipe()));
  }
  if (race.cause == Race::Cause::kReused) {
    return fmt::format(
        "have {} signal back after {}, and {} wait for that signal before {} reuses the bytes",
        topology_.NameOf(from), first, topology_.NameOf(to), second);
  }
  const auto pair = [&](std::string_view set, std::string_view wait, std::string_view remark) {
    return fmt::format("put {} after {} on {} and {} before {} on {}{}", set, first,
                       topology_.NameOf(from), wait, second, topology_.NameOf(to), remark);
  };
  const int cubes = static_cast<int>(topology_.KindOf(from) == CoreKind::kAic) +
                    static_cast<int>(topology_.KindOf(to) == CoreKind::kAic);
  const bool one_line = sites_.LineKey(race.first.site) == sites_.LineKey(race.second.site);
  if (one_line && Writes(race.first.mode) && Writes(race.second.mode) && race.other_cores) {
    return "give each core bytes of its own, or make a sum atomic";
  }
  if (cubes == 0 && race.other_cores) {
    return fmt::format("have every vector core pass a SyncAll after {} and before {}", first,
                       second);
  }
  if (cubes == 0) return pair("IBSet", "IBWait", ", both on one unused slot");

  const int id = std::countr_one(used.cross_core);
  const bool one_block = topology_.BlockOf(from) == topology_.BlockOf(to);
  if (id >= kFirstIdOfSyncAll || race.first.pipe() == Pipe::S || (cubes == 1 && !one_block)) {
    return pair("SyncAll mix", "SyncAll mix", "; every core must take part");
  }
  const std::string_view remark = !one_block ? "; every cube core must take part"
                                  : topology_.vectors_per_block() > 1
                                      ? "; both vector cores of the block must take part"
                                      : "";
  const bool wait_names_pipe = chip_.Has(Feature::kCrossCoreMode4);
  return pair(
      fmt::format("CrossCoreSetFlag {} {} {}", one_block ? 2 : 0, Name(race.first.pipe()), id),
      fmt::format("CrossCoreWaitFlag {}{}{}", id, wait_names_pipe ? " " : "",
                  wait_names_pipe ? Name(race.second.pipe()) : ""),
      remark);
}

std::string RaceAdvisor::Remarks(const Race& race) const {
  const std::string first_core = topology_.NameOf(race.first.core);
  const std::string second_core = topology_.NameOf(race.second.core);
  std::string remarks;
  if (race.same_bytes) {
    remarks += "\nboth sides wrote the same bytes, value for value, so this data hides it";
  }
  if (race.cause == Race::Cause::kOvertaken || race.cause == Race::Cause::kOvertakenInGm) {
    remarks += fmt::format(
        "\nnear miss: {} waits for a later signal of {}, but that signal does not wait for {}",
        second_core, first_core, Name(race.first.pipe()));
  } else if (race.cause == Race::Cause::kReused) {
    remarks += fmt::format(
        "\n{} wrote these bytes on an earlier pass, and does not wait until {} has read them",
        second_core, first_core);
  } else if (first_core != second_core && Writes(race.first.mode) && Writes(race.second.mode)) {
    remarks +=
        "\nunless one is meant to overwrite the other, their shares overlap or a sum is not atomic";
  }
  const bool between_mmads =
      race.first.lane == Pipe::M && race.second.lane == Pipe::M && race.bytes.memory == Memory::L0C;
  if (between_mmads) {
    remarks += "\nan Mmad is ordered before the next only if its (m/16) x (n/16) is at least 10";
  }
  if (!race.near_miss.empty()) remarks += "\nnear miss: " + race.near_miss;
  if (race.both_ways) {
    remarks += "\nthe two lines also race the other way round, which needs its own cure";
  }
  return remarks;
}

void RaceAdvisor::Describe(const Race& race, const UsedIds& used, Diagnosis& diagnosis) const {
  const bool one_core = race.first.core == race.second.core;
  const auto who = [&](const Stamp& stamp) {
    if (one_core) return std::string(Name(stamp.pipe()));
    return fmt::format("{} of {}", Name(stamp.pipe()), topology_.NameOf(stamp.core));
  };
  const auto verb = [](const Access& access) { return Writes(access.mode) ? "writes" : "reads"; };
  const bool one_pipe = one_core && race.first.pipe() == race.second.pipe();

  diagnosis.message =
      fmt::format("{} {} {} while {}{} may still be {} it", who(race.second), verb(race.second),
                  race.bytes.Describe(), one_pipe ? "earlier work of " : "", who(race.first),
                  Writes(race.first.mode) ? "writing" : "reading");
  diagnosis.message += Remarks(race);
  diagnosis.hazard = HazardOf(race);
  diagnosis.bytes = race.bytes;
  const std::partial_ordering order = sites_.SourceOrder(race.first.site, race.second.site);
  const bool in_a_loop =
      one_core && race.first.in_program_order &&
      (std::is_gt(order) || (order == std::partial_ordering::equivalent && one_pipe));
  diagnosis.sites = {{.stamp = race.first,
                      .note = fmt::format("{} {} it here{}", who(race.first), verb(race.first),
                                          in_a_loop ? ", on an earlier pass" : ""),
                      .access = race.first.mode},
                     {.stamp = race.second, .access = race.second.mode}};
  diagnosis.fix =
      one_core ? FixByQueue(race) + FixOnOneCore(race, used) : FixAcrossCores(race, used);
}

}  // namespace vnpu::check
