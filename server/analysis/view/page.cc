#include "server/analysis/view/page.h"

#include <fmt/format.h>

#include <vector>

#include "common/isa/names.h"
#include "common/wire/report.h"
#include "server/analysis/view/labels.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::view {
namespace {

// In the order in which data flows through a core, so that most arrows are short.
constexpr Pipe kLaneOrder[] = {Pipe::S, Pipe::MTE2, Pipe::MTE1, Pipe::M,
                               Pipe::V, Pipe::FIX,  Pipe::MTE3};
constexpr std::string_view kRoleNames[] = {"work", "sync", "unfinished"};

using Items = std::vector<std::string>;

std::string Array(const Items& items) { return fmt::format("[{}]", fmt::join(items, ",")); }

std::string ToJson(Place place) {
  return fmt::format(R"([{},"{}",{}])", place.core, Name(place.pipe), place.time);
}

std::string MarkOf(const Picture& picture, uint32_t launch, SiteIndex site) {
  const auto found = picture.find(launch);
  const bool is_drawn = found != picture.end() && found->second.marks.contains(site);
  return is_drawn ? ToJson(found->second.marks.at(site)) : "null";
}

std::string QuotedArray(Items texts) {
  for (std::string& text : texts) text = Quote(text);
  return Array(texts);
}

std::string SiteJson(const v1::FindingSite& site, const std::string& mark) {
  Items parties;
  for (const v1::FindingSite::Party& party : site.parties()) {
    parties.push_back(
        fmt::format(R"({{"name":{},"state":{}}})", Quote(party.name()), Quote(party.state())));
  }
  return fmt::format(R"({{"file":{},"line":{},"core":{},"pipe":{},"text":{},"note":{},)"
                     R"("instruction":{},"waitsFor":{},"stack":{},"at":{}}})",
                     Quote(site.file()), site.line(), Quote(site.core()), Quote(site.pipe()),
                     Quote(ShortText(site.text())), Quote(site.note()), Quote(site.instruction()),
                     Array(parties), QuotedArray(StackLines(site)), mark);
}

std::string FindingsJson(const v1::Report& report, const Picture& picture) {
  Items findings;
  for (int i = 0; i < report.findings_size(); ++i) {
    const v1::Finding& finding = report.findings(i);
    Items sites;
    for (int j = 0; j < finding.sites_size(); ++j) {
      sites.push_back(SiteJson(finding.sites(j), MarkOf(picture, finding.launch(), {i, j})));
    }
    findings.push_back(fmt::format(
        R"({{"kind":{},"severity":{},"count":{},"message":{},"fix":{},)"
        R"("hazard":{},"kernel":{},"buffers":{},"launch":{},"sites":{}}})",
        Quote(finding.kind()), Quote(finding.severity()), finding.count(), Quote(finding.message()),
        Quote(finding.fix()), Quote(finding.hazard()), Quote(finding.kernel()),
        QuotedArray(BufferLines(finding)), finding.launch(), Array(sites)));
  }
  return Array(findings);
}

// Steps are arrays, and name their label and site by number, because they are many.
class LaunchWriter {
 public:
  explicit LaunchWriter(const LaunchPicture& launch) : launch_(launch) {}

  std::string Write(uint32_t number) {
    Items cores;
    for (const auto& [index, core] : launch_.cores) {
      if (!core.lanes.empty()) cores.push_back(CoreJson(index, core));
    }
    Items sites;
    for (const auto& [id, site] : launch_.sites) {
      sites.push_back(fmt::format(R"("{}":{{"file":{},"line":{},"text":{}}})", id,
                                  Quote(ShortPath(site.file)), site.line,
                                  Quote(ShortText(site.text))));
    }
    return fmt::format(R"({{"number":{},"description":{},"instructions":{},"length":{},)"
                       R"("abridged":{},"busyCores":{},"labels":{},"sites":{{{}}},"cores":{}}})",
                       number, Quote(launch_.description), launch_.instructions, launch_.length,
                       launch_.abridged(), launch_.cores.size(), Array(labels_),
                       fmt::join(sites, ","), Array(cores));
  }

 private:
  std::string CoreJson(int number, const CorePicture& core) {
    Items left_out;
    core.shown.ForEachGap(core.span, [&](check::Range gap) {
      left_out.push_back(fmt::format("[{},{}]", gap.begin, gap.end));
    });
    Items lanes;
    for (const Pipe pipe : kLaneOrder) {
      if (!core.pipes.contains(pipe)) continue;
      Items steps;
      if (const auto lane = core.lanes.find(pipe); lane != core.lanes.end()) {
        for (const Box& box : lane->second) steps.push_back(BoxJson(box));
      }
      lanes.push_back(fmt::format(R"({{"pipe":"{}","steps":{}}})", Name(pipe), Array(steps)));
    }
    return fmt::format(R"({{"number":{},"name":{},"leftOut":{},"lanes":{}}})", number,
                       Quote(core.name), Array(left_out), Array(lanes));
  }

  std::string BoxJson(const Box& box) {
    const auto [label, is_new] = label_numbers_.try_emplace({box.name, box.role}, labels_.size());
    if (is_new) {
      labels_.push_back(fmt::format(R"({{"name":{},"role":"{}"}})", Quote(box.name),
                                    kRoleNames[static_cast<int>(box.role)]));
    }
    Items sources;
    for (const Place source : box.sources) sources.push_back(ToJson(source));
    return fmt::format("[{},{},{},{},{},{},{}]", box.time, box.since, label->second, box.site,
                       box.repeats, Quote(box.operands), Array(sources));
  }

  const LaunchPicture& launch_;
  std::map<std::pair<std::string, Box::Role>, size_t> label_numbers_;
  Items labels_;
};

}  // namespace

std::string WritePage(const v1::Report& report, const Picture& picture) {
  Items launches;
  int64_t instructions = 0;
  for (const auto& [number, launch] : picture) {
    instructions += launch.instructions;
    if (!launch.sites.empty()) launches.push_back(LaunchWriter(launch).Write(number));
  }
  return fmt::format(R"({}{{"stopped":{},"omittedFindings":{},"launchCount":{},"instructions":{},)"
                     R"("findings":{},"launches":{}}}{})",
                     kPageHead, report.stopped(), report.omitted_findings(), picture.size(),
                     instructions, FindingsJson(report, picture), Array(launches), kPageTail);
}

}  // namespace vnpu::view
