#include "server/analysis/view/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <vector>

#include "common/isa/names.h"
#include "server/analysis/view/labels.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::view {
namespace {

constexpr std::string_view kAxisLabel = "logical time: 1 us is one step, not a duration";

// Viewers take a thread's id to be unique in the whole trace.
struct Track {
  int process;
  int thread;
};
constexpr Track kLaunches{1, 2};
constexpr Track kFindings{1, 3};
constexpr int kIdsOfProcess = 16;

std::string Position(std::string_view file, uint32_t line) {
  return line == 0 ? "" : fmt::format("{}:{}", ShortPath(file), line);
}

bool IsDrawn(const LaunchPicture& launch, Place place) {
  const auto core = launch.cores.find(place.core);
  if (core == launch.cores.end() || !core->second.lanes.contains(place.pipe)) return false;
  return std::ranges::binary_search(core->second.lanes.at(place.pipe), place.time, {}, &Box::time);
}

class TraceWriter {
 public:
  TraceWriter(const v1::Report& report, const Picture& picture)
      : report_(report), picture_(picture) {}

  std::string Write() {
    json_ = fmt::format(R"({{"otherData":{{"time":"{}"}},"traceEvents":[)", kAxisLabel);
    NameProcess(kLaunches.process, fmt::format("vnpu ({})", kAxisLabel));
    NameThread(kLaunches, "launches");
    NameThread(kFindings, "findings");
    Time start = 0;
    for (const auto& [number, launch] : picture_) {
      starts_[number] = start;
      WriteLaunch(number, launch, start);
      start += launch.length + 1;
    }
    for (int i = 0; i < report_.findings_size(); ++i) WriteFinding(i, start);
    json_.back() = '\n';
    json_ += "]}\n";
    return std::move(json_);
  }

 private:
  template <typename... Args>
  void Event(char phase, Track track, fmt::format_string<Args...> fields, Args&&... args) {
    const auto out = std::back_inserter(json_);
    fmt::format_to(out, "\n{{\"ph\":\"{}\",\"pid\":{},\"tid\":{},", phase, track.process,
                   track.thread);
    fmt::format_to(out, fields, std::forward<Args>(args)...);
    json_ += "},";
  }

  void NameProcess(int process, std::string_view name) {
    const Track track{process, process};
    Event('M', track, R"("name":"process_name","args":{{"name":{}}})", Quote(name));
    Event('M', track, R"("name":"process_sort_index","args":{{"sort_index":{}}})", process);
  }

  void NameThread(Track track, std::string_view name) {
    Event('M', track, R"("name":"thread_name","args":{{"name":{}}})", Quote(name));
  }

  // A core keeps its process from launch to launch.
  Track TrackOf(const LaunchPicture& launch, int core, Pipe pipe) {
    const std::string& name = launch.cores.at(core).name;
    const auto [process, is_new] =
        processes_.try_emplace(name, (processes_.size() + 1) * kIdsOfProcess);
    if (is_new) NameProcess(process->second, name);
    const Track track{process->second, process->second + 1 + static_cast<int>(pipe)};
    if (threads_.insert(track.thread).second) NameThread(track, Name(pipe));
    return track;
  }

  void WriteLaunch(uint32_t number, const LaunchPicture& launch, Time start) {
    Event('X', kLaunches,
          R"("ts":{},"dur":{},"cat":"launch","name":"launch {}, in logical time{}",)"
          R"("args":{{"launch":{},"instructions":{}}})",
          start, launch.length, number, launch.abridged() ? " (abridged)" : "",
          Quote(launch.description), launch.instructions);
    // First, so that the tracks are in the order of the cores and not of the flows.
    for (const auto& [index, core] : launch.cores) {
      for (const auto& [pipe, boxes] : core.lanes) TrackOf(launch, index, pipe);
    }
    for (const auto& [index, core] : launch.cores) {
      for (const auto& [pipe, boxes] : core.lanes) {
        const Track track = TrackOf(launch, index, pipe);
        for (const Box& box : boxes) WriteBox(launch, start, track, box);
        core.shown.ForEachGap(core.span, [&](check::Range gap) {
          Event('X', track, R"("ts":{},"dur":{},"cat":"gap","name":"left out")", start + gap.begin,
                gap.size());
        });
      }
    }
  }

  void WriteBox(const LaunchPicture& launch, Time start, Track track, const Box& box) {
    const check::Site& site = launch.sites.at(box.site);
    std::string args = fmt::format(R"("at":{},"source":{})", Quote(Position(site.file, site.line)),
                                   Quote(ShortText(site.text)));
    if (!box.operands.empty()) args += R"(,"bytes":)" + Quote(box.operands);
    if (box.repeats > 1) args += fmt::format(R"(,"repeats":{})", box.repeats);
    const bool finished = box.role != Box::Role::kUnfinished;
    Event('X', track, R"("ts":{},"dur":1,"cat":"instruction","name":{},"args":{{{}}})",
          start + box.time, Quote(finished ? box.name : box.name + " (never completes)"), args);
    for (const Place source : box.sources) {
      if (!IsDrawn(launch, source)) continue;
      // Each end lies inside its slice, and the start is the earlier even within one step.
      Event('s', TrackOf(launch, source.core, source.pipe),
            R"("ts":{}.4,"cat":"sync","name":"signal","id":{})", start + source.time, ++flows_);
      Event('f', track, R"("ts":{}.6,"cat":"sync","name":"signal","id":{},"bp":"e")",
            start + box.time, flows_);
    }
  }

  // An instant on each of its instructions, and one on the track of findings.
  void WriteFinding(int index, Time end) {
    const v1::Finding& finding = report_.findings(index);
    const auto launch = picture_.find(finding.launch());
    const std::string name = Quote(fmt::format("{}: {}", finding.severity(), finding.kind()));
    std::vector<Time> times;
    std::vector<std::string> positions;
    for (int j = 0; j < finding.sites_size(); ++j) {
      const v1::FindingSite& site = finding.sites(j);
      positions.push_back(Quote(Position(site.file(), site.line())));
      if (launch == picture_.end() || !launch->second.marks.contains({index, j})) continue;
      const Place place = launch->second.marks.at({index, j});
      times.push_back(starts_.at(finding.launch()) + place.time);
      Event('i', TrackOf(launch->second, place.core, place.pipe),
            R"("ts":{}.5,"s":"t","cat":"site","name":{},"args":{{"note":{}}})", times.back(), name,
            Quote(site.note().empty() ? finding.message() : site.note()));
    }
    Event('i', kFindings,
          R"("ts":{}.5,"s":"t","cat":"finding","name":{},)"
          R"("args":{{"message":{},"fix":{},"count":{},"kernel":{},"range":{},"at":[{}]}})",
          times.empty() ? end : std::ranges::max(times), name, Quote(finding.message()),
          Quote(finding.fix()), finding.count(), Quote(finding.kernel()), Quote(finding.range()),
          fmt::join(positions, ","));
  }

  const v1::Report& report_;
  const Picture& picture_;
  std::string json_;
  std::map<uint32_t, Time> starts_;
  std::map<std::string, int> processes_;
  std::set<int> threads_;
  int64_t flows_ = 0;
};

}  // namespace

std::string WriteTrace(const v1::Report& report, const Picture& picture) {
  return TraceWriter(report, picture).Write();
}

}  // namespace vnpu::view
