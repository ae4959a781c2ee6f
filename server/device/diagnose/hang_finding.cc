// Makes one finding of all the waits and polls of a launch that hangs.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/isa/names.h"
#include "server/device/diagnose/explain.h"

namespace vnpu::device {
namespace {

// How many near misses, and how many steps of a cycle, a message shows.
constexpr size_t kShownNearMisses = 2;
constexpr size_t kShownCycleSteps = 10;

// "aiv0" or "aiv0 MTE2"
std::string ShortName(const Machine& machine, Seat seat) {
  const std::string core = machine.topology.NameOf(seat.core);
  return seat.pipe == Pipe::kNone ? core : fmt::format("{} {}", core, Name(seat.pipe));
}

bool CanIssue(const Client* client) { return client->active() && client->holder() == nullptr; }

bool IsPolling(const Machine& machine, const Core& core) {
  const Client* client = core[Pipe::S].client;
  return core.scalar.polled_at == machine.progress && client != nullptr && CanIssue(client);
}

std::vector<Explanation> ExplainPolls(const Machine& machine) {
  std::vector<Explanation> polls;
  for (const auto& [number, core] : machine.cores) {
    const ScalarUnit::GmRead& read = core->scalar.last_gm_read;
    const Storage* allocation = machine.gm.Find(read.allocation);
    if (!IsPolling(machine, *core) || allocation == nullptr) continue;
    polls.push_back({.seat = {number, Pipe::S},
                     .stamp = read.stamp,
                     .bytes = allocation->Locate(read.range),
                     .sentence = fmt::format("{} polls {}", machine.topology.NameOf(number),
                                             allocation->Describe(read.range))});
  }
  return polls;
}

// Whether a client is absent or silent. Any signal that is up may be meant for it.
bool MissesAClient(const Machine& machine) {
  return std::ranges::any_of(machine.cores, [&](const auto& entry) {
    const Core& core = *entry.second;
    return !IsPolling(machine, core) && std::ranges::any_of(core.clients, CanIssue);
  });
}

// The cycle that following the first wait leads to, or nothing.
std::vector<Seat> CycleOf(const std::vector<Explanation>& waits) {
  if (waits.empty()) return {};
  std::map<Seat, const Explanation*> by_seat;
  for (const Explanation& wait : waits) by_seat.emplace(wait.seat, &wait);
  const auto is_waiting = [&](Seat party) { return by_seat.contains(party); };
  std::vector<Seat> path;
  Seat seat = waits[0].seat;
  while (std::ranges::find(path, seat) == path.end()) {
    path.push_back(seat);
    const std::vector<Explanation::Party>& parties = by_seat.at(seat)->parties;
    const auto next = std::ranges::find_if(parties, is_waiting, &Explanation::Party::seat);
    if (next == parties.end()) return {};
    seat = next->seat;
  }
  path.erase(path.begin(), std::ranges::find(path, seat));
  if (path.size() < 2) return {};
  return path;
}

// Puts the likeliest cause first: a wait with a near miss, one on a cycle, a poll, or a wait for a
// party that is not itself waiting.
void SortByLikelihood(std::vector<Explanation>& waits) {
  std::set<Seat> waiting;
  for (const Explanation& wait : waits) waiting.insert(wait.seat);
  std::ranges::sort(waits, {}, [&](const Explanation& wait) {
    const bool is_root = std::ranges::none_of(wait.parties, [&](const Explanation::Party& party) {
      return party.seat != wait.seat && waiting.contains(party.seat);
    });
    const bool is_poll = wait.instruction.empty();
    return std::tuple(wait.near_miss.empty(), !is_poll, !is_root, wait.seat.core,
                      wait.stamp.in_program_order ? wait.stamp.tick : 0, wait.seat);
  });
  const std::vector<Seat> cycle = CycleOf(waits);
  if (cycle.empty() || !waits[0].near_miss.empty()) return;
  const auto on_cycle = std::ranges::find_first_of(waits, cycle, {}, &Explanation::seat);
  std::rotate(waits.begin(), on_cycle, on_cycle + 1);
}

// "aiv0 V -> aiv0 MTE2 -> aiv0 V"
std::string CycleText(std::span<const std::string> cycle) {
  const size_t shown = std::min(cycle.size(), kShownCycleSteps);
  return fmt::format("{} -> {}{}", fmt::join(cycle.first(shown), " -> "),
                     shown < cycle.size() ? "... -> " : "", cycle[0]);
}

// The fix for a flag's first Wait whose Set comes later in program order.
std::string PrimingFix(const Machine& machine, const Explanation& wait) {
  if (!wait.flag || !wait.stamp.in_program_order) return "";
  for (const Flag& flag : machine.cores.at(wait.seat.core)->flags) {
    if (flag.event != wait.flag->event || flag.id != wait.flag->id) continue;
    if (flag.last_wait.tick != 0 || flag.last_set.tick < wait.stamp.tick) break;
    return fmt::format(
        "if this WaitFlag heads a loop, put SetFlag {0} {1} before the loop and WaitFlag {0} {1} "
        "after it",
        Name(flag.event), flag.id);
  }
  return "";
}

void AddCycle(const Machine& machine, const std::vector<Explanation>& waits,
              check::Diagnosis& diagnosis) {
  for (const Seat step : CycleOf(waits)) {
    const bool is_issuer = step.pipe == Pipe::S && machine.cores.at(step.core)->has_issuer;
    diagnosis.cycle.push_back(ShortName(machine, is_issuer ? Seat{step.core} : step));
  }
  if (diagnosis.cycle.empty()) return;
  diagnosis.message += "\ncycle: " + CycleText(diagnosis.cycle);
  diagnosis.fix = PrimingFix(machine, waits[0]);
}

void AddNearMisses(const std::vector<Explanation>& waits, check::Diagnosis& diagnosis) {
  std::set<std::string> shown;
  for (const Explanation& wait : waits) {
    if (!wait.near_miss.empty() && shown.size() < kShownNearMisses &&
        shown.insert(wait.near_miss).second) {
      diagnosis.message += "\nnear miss: " + wait.near_miss;
    }
  }
}

}  // namespace

check::Diagnosis Diagnose(const Machine& machine, FindingKind kind, std::string headline,
                          std::vector<Explanation> waits) {
  const bool is_deadlock = kind == FindingKind::kDeadlock;
  if (kind == FindingKind::kPeerLost || (!is_deadlock && MissesAClient(machine))) {
    for (Explanation& wait : waits) wait.near_miss.clear();
  }
  if (!is_deadlock) std::ranges::move(ExplainPolls(machine), std::back_inserter(waits));
  SortByLikelihood(waits);

  check::Diagnosis diagnosis{.kind = kind, .message = std::move(headline)};
  if (waits.empty()) return diagnosis;
  for (const Explanation& wait : waits) {
    check::Diagnosis::Part site{.stamp = wait.stamp,
                                .note = wait.sentence,
                                .flag = wait.flag,
                                .instruction = wait.instruction};
    for (const auto& [seat, state] : wait.parties) {
      site.parties.push_back({ShortName(machine, seat), state});
    }
    diagnosis.sites.push_back(std::move(site));
  }
  if (!diagnosis.message.empty()) diagnosis.message += '\n';
  diagnosis.message += std::exchange(diagnosis.sites[0].note, "");
  diagnosis.bytes = waits[0].bytes;
  AddCycle(machine, waits, diagnosis);
  AddNearMisses(waits, diagnosis);
  return diagnosis;
}

}  // namespace vnpu::device
