#include "server/device/state/launch_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/names.h"
#include "common/wire/readable.h"
#include "vnpu/error.h"
#include "vnpu/v1/device.pb.h"

namespace vnpu::device {
namespace {

constexpr size_t kDefaultQueueDepth = 1024;

KernelType KernelOf(const std::string& name) {
  if (name.empty()) return KernelType::kAiv;
  if (const auto kernel = Parse<KernelType>(name)) return *kernel;
  throw InvalidArgument(
      fmt::format("kernel '{}' is unknown; the types are {}", name, AllNames<KernelType>()));
}

uint32_t Within(uint32_t value, int64_t limit, std::string_view field, std::string_view flag) {
  if (value > limit) {
    throw ResourceExhausted(
        fmt::format("{} is {}, past the limit of {} ({})", field, value, limit, flag));
  }
  return value;
}

Schedule ScheduleOf(const std::string& name) {
  if (name.empty() || EqualIgnoringCase(name, "eager")) return Schedule::kEager;
  if (EqualIgnoringCase(name, "lazy")) return Schedule::kLazy;
  if (EqualIgnoringCase(name, "random")) return Schedule::kRandom;
  throw InvalidArgument(
      fmt::format("schedule '{}' is unknown; the schedules are eager, lazy, random", name));
}

void CheckOneClientEach(std::vector<Seat> roster, const Topology& topology) {
  std::ranges::sort(roster);
  const auto clash = std::ranges::adjacent_find(roster, [](const Seat& a, const Seat& b) {
    return a.core == b.core && (a.pipe == b.pipe || a.pipe == Pipe::kNone);
  });
  if (clash != roster.end()) {
    throw InvalidArgument(
        fmt::format("roster: {} is named twice; a core has one core client, or at most one client "
                    "for each pipe",
                    topology.NameOf(clash->core)));
  }
}

}  // namespace

LaunchConfig::LaunchConfig(const v1::LaunchSpec& spec, const Chip& device_chip, int cores,
                           const Limits& limits)
    : chip(device_chip),
      kernel(KernelOf(spec.kernel())),
      topology(chip, kernel,
               static_cast<int>(
                   Within(std::max(spec.blocks(), 1U), limits.blocks, "blocks", "--max-blocks"))),
      resident_blocks(std::min(topology.blocks(), cores > 0 ? cores : chip.BlocksThatFit(kernel))),
      open(!spec.has_roster()),
      autosync(spec.autosync()),
      queue_depth(spec.queue_depth() == 0 ? kDefaultQueueDepth
                                          : Within(spec.queue_depth(), limits.queue_depth,
                                                   "queue_depth", "--max-queue-depth")),
      schedule(ScheduleOf(spec.schedule())) {
  for (const std::string& rule : spec.allow()) allow.Add(rule);
  for (const std::string& check : spec.checks()) {
    if (EqualIgnoringCase(check, "leak")) {
      throw InvalidArgument("only scripts and compiled programs have the check 'leak'");
    }
    if (EqualIgnoringCase(check, "uninit")) {
      check_uninit = true;
    } else if (EqualIgnoringCase(check, "redundant")) {
      check_redundant = true;
    } else if (EqualIgnoringCase(check, "strict")) {
      check_strict = true;
    } else {
      throw InvalidArgument(
          fmt::format("check '{}' is unknown; the checks are uninit, redundant, strict", check));
    }
  }
  wants_footprint = spec.footprint();
  if (spec.has_seed() || schedule != Schedule::kEager) seed = spec.seed();

  if (open && seed) throw InvalidArgument("a schedule or a seed needs a launch with a roster");
  if (open && check_redundant) {
    throw InvalidArgument("the check 'redundant' needs a launch with a roster");
  }
  if (open && oversubscribed()) {
    throw InvalidArgument(
        fmt::format("blocks is {}, but the blocks of an open launch must all fit, and {} do",
                    topology.blocks(), resident_blocks));
  }
  if (spec.roster().all_cores()) {
    for (int core = 0; core < topology.cores(); ++core) roster.push_back({core});
  }
  for (const v1::Role& role : spec.roster().clients()) {
    roster.push_back(SeatOf(RoleOf(role.core(), role.core_kind(), role.pipe())));
  }
  CheckOneClientEach(roster, topology);
}

Seat LaunchConfig::SeatOf(const Role& role) const {
  const std::optional<int> core = topology.Find(role.kind, role.core);
  if (!core && topology.CountOf(role.kind) == 0) {
    throw InvalidArgument(fmt::format("core_kind: an {} launch has no {} cores", Name(kernel),
                                      role.kind == CoreKind::kAic ? "cube" : "vector"));
  }
  if (!core) {
    throw InvalidArgument(fmt::format("core is {}; this launch has cores 0 to {}", role.core,
                                      topology.CountOf(role.kind) - 1));
  }
  const PipeSet pipes = chip.PipesOf(topology.KindOf(*core));
  if (role.pipe != Pipe::kNone && !pipes.Has(role.pipe)) {
    throw InvalidArgument(fmt::format("pipe is {}; the pipes of {} are {}", Name(role.pipe),
                                      topology.NameOf(*core), NamesIn(pipes)));
  }
  return {*core, role.pipe};
}

}  // namespace vnpu::device
