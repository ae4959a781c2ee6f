#include "server/analysis/view/passes.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/names.h"
#include "server/analysis/view/labels.h"
#include "server/device/launch.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::view {
namespace {

// A site without a position is about its whole line, and marks the first instruction from there.
constexpr check::Tick kAnyTick = 0;

const v1::FindingSite& SiteAt(const v1::Report& report, SiteIndex index) {
  return report.findings(index.first).sites(index.second);
}

std::string Describe(const device::LaunchConfig& config) {
  const int blocks = config.topology.blocks();
  return fmt::format("chip {}, {} {} block{}", config.chip.name, blocks, Name(config.kernel),
                     blocks == 1 ? "" : "s");
}

// The number of the core that has this name, such as "aiv3".
std::optional<int> CoreNamed(const Topology& topology, const std::string& name) {
  const size_t digits = name.find_first_of("0123456789");
  if (digits == std::string::npos) return std::nullopt;
  return topology.Find(name.starts_with("aic") ? CoreKind::kAic : CoreKind::kAiv,
                       std::stoi(name.substr(digits)));
}

bool HasIssuer(const device::LaunchConfig& config, int core) {
  return std::ranges::find(config.roster, device::Seat{core}) != config.roster.end();
}

}  // namespace

device::Observer* Pass::Begin(const device::Launch& launch) {
  const Topology& topology = launch.config().topology;
  launch_ = &launch;
  launch_picture_ = &picture_[launch.number()];
  picture().description = Describe(launch.config());
  unmatched_.clear();
  for (int i = 0; i < report_.findings_size(); ++i) {
    const v1::Finding& finding = report_.findings(i);
    if (finding.launch() != launch.number()) continue;
    for (int j = 0; j < finding.sites_size(); ++j) {
      const v1::FindingSite& site = finding.sites(j);
      const std::optional<int> core = CoreNamed(topology, site.core());
      const std::optional<Pipe> pipe = Parse<Pipe>(site.pipe());
      if (core && pipe) unmatched_.emplace(Key{*core, site.position(), *pipe}, SiteIndex{i, j});
    }
  }
  return &timeline_.emplace(topology.cores(), [this](const Step& step) { Match(step); });
}

void Pass::Match(const Step& step) {
  std::vector<SiteIndex> sites;
  for (const check::Tick tick : {step.stamp.tick, kAnyTick}) {
    auto [entry, end] = unmatched_.equal_range({step.place.core, tick, step.place.pipe});
    while (entry != end) {
      const v1::FindingSite& wanted = SiteAt(report_, entry->second);
      const check::Site& site = launch_->sites()[step.stamp.site];
      if (site.line == wanted.line() && site.file == wanted.file()) {
        sites.push_back(entry->second);
        entry = unmatched_.erase(entry);
      } else {
        ++entry;
      }
    }
  }
  OnStep(step, sites);
}

void Pass::End(const device::Launch& launch) {
  timeline_->Flush();
  std::map<Key, std::vector<SiteIndex>> unfinished;
  for (const auto& [key, site] : unmatched_) unfinished[key].push_back(site);
  for (const auto& [key, sites] : unfinished) {
    const auto [core, tick, pipe] = key;
    if (tick == kAnyTick) continue;
    const check::Stamp stamp{.tick = tick,
                             .core = core,
                             .lane = pipe,
                             .in_program_order = HasIssuer(launch.config(), core)};
    OnUnfinished(timeline_->Reserve(stamp), sites);
  }
  timeline_.reset();
  if (picture().cores.empty()) picture_.erase(launch.number());
}

void Survey::Count(Place place, int64_t instructions, const std::vector<SiteIndex>& sites) {
  CorePicture& core = picture().cores[place.core];
  if (core.steps++ == 0) {
    core.name = launch().config().topology.NameOf(place.core);
    core.span.begin = place.time;
  }
  ++core.pipes[place.pipe];
  core.span = {std::min(core.span.begin, place.time), std::max(core.span.end, place.time + 1)};
  picture().length = std::max(picture().length, core.span.end);
  picture().instructions += instructions;
  for (const SiteIndex& site : sites) picture().marks[site] = place;
}

void Survey::OnStep(const Step& step, const std::vector<SiteIndex>& sites) {
  Count(step.place, step.instruction.kind == Kind::kAccess ? 1 : step.repeats, sites);
}

void Survey::OnUnfinished(Place place, const std::vector<SiteIndex>& sites) {
  Count(place, 1, sites);
}

void Collection::OnStep(const Step& step, const std::vector<SiteIndex>& sites) {
  CorePicture& core = picture().cores[step.place.core];
  bool shown = true;
  core.shown.ForEachGap({step.place.time, step.place.time + 1},
                        [&](check::Range /*gap*/) { shown = false; });
  if (!shown && sites.empty()) return;
  core.lanes[step.place.pipe].push_back(BoxOf(step));
  picture().sites.try_emplace(step.stamp.site, launch().sites()[step.stamp.site]);
}

void Collection::OnUnfinished(Place place, const std::vector<SiteIndex>& sites) {
  // An id that neither the launch's table nor an earlier box has.
  auto id = static_cast<check::SiteId>(launch().sites().size());
  if (!picture().sites.empty()) id = std::max(id, picture().sites.rbegin()->first + 1);
  Box box{.time = place.time,
          .since = place.time,
          .role = Box::Role::kUnfinished,
          .site = id,
          .name = "Stopped"};
  for (const SiteIndex& index : sites) {
    const v1::FindingSite& site = SiteAt(report(), index);
    if (site.has_instruction()) box.name = site.instruction();
    picture().sites[id] = {.file = site.file(), .line = site.line(), .text = site.text()};
  }
  picture().cores[place.core].lanes[place.pipe].push_back(std::move(box));
}

}  // namespace vnpu::view
