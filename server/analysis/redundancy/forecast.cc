#include "server/analysis/redundancy/forecast.h"

#include <algorithm>
#include <set>
#include <utility>

#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "server/analysis/redundancy/proposals.h"
#include "server/compute/compute.h"

namespace vnpu::analysis {
namespace {

// A longer excerpt would save too little, or take too long to pack.
constexpr int64_t kLeastExcerptsInLaunch = 4;
constexpr int64_t kMostExcerptInstructions = 1 << 16;

// Its one site is a library's, for which every chip has flags and barriers.
constexpr uint32_t kExcerptSite = 1;

bool DependsOnData(const Instruction& instruction) {
  compute::Extents extents;
  std::string why;
  return instruction.kind == Kind::kVector && compute::Inspect(instruction, extents, why) &&
         std::ranges::any_of(extents, &compute::Extent::data_dependent);
}

// Packs a core's instructions so that they can run alone. They get no less order than they had, and
// make no access that they did not.
class ExcerptPacker {
 public:
  void Add(const Instruction& instruction) {
    if (instruction.kind == Kind::kSlot || instruction.kind == Kind::kCounter) {
      if (!instruction.Is(Kind::kCounter, CounterOp::kSet)) AddFullBarrier();
    } else if (instruction.kind != Kind::kFault && !DependsOnData(instruction)) {
      if (instruction.kind == Kind::kFlag) RaiseIfUp(instruction);
      body_.push_back(instruction);
    }
  }

  std::string Take() const {
    Encoder encoder;
    for (const Instruction& set : raised_) encoder.Add(set, kExcerptSite);
    for (const Instruction& instruction : body_) encoder.Add(instruction, kExcerptSite);
    return encoder.Take();
  }

 private:
  void AddFullBarrier() {
    body_.emplace_back(Instruction::Of(Kind::kBarrier, BarrierOp::kPipe)).pipe = Pipe::ALL;
  }

  // A flag whose first instruction is a Wait was set before the excerpt.
  void RaiseIfUp(const Instruction& flag) {
    if (!flags_.emplace(flag.event, flag.id).second || flag.Is(Kind::kFlag, SyncOp::kSet)) return;
    raised_.emplace_back(flag).op = static_cast<uint8_t>(SyncOp::kSet);
  }

  std::set<std::pair<Event, int64_t>> flags_;
  std::vector<Instruction> raised_;
  std::vector<Instruction> body_;
};

}  // namespace

Forecast::Forecast(Setting setting, std::span<const Group> groups, Edits edits)
    : setting_(std::move(setting)), groups_(groups), edits_(std::move(edits)) {
  setting_.spec.set_blocks(1);
  setting_.spec.clear_checks();
}

bool Forecast::Step(int64_t budget) {
  if (!is_playing_) {
    if (proposals_.empty() && !OpenGroup()) return false;
    if (proposals_.empty()) return true;
    StartExcerpt();
  }
  is_playing_ = setting_.device.Run(budget);
  return is_playing_ || Judge(setting_.device.Report());
}

bool Forecast::OpenGroup() {
  if (verdicts_.size() == groups_.size()) return false;
  const std::optional<Replacement> first = FirstProposal(group(), setting_.lines);
  if (!first) {
    Decide(std::nullopt);
    return true;
  }
  stretch_ = setting_.survey.Around(group(), setting_.margin);
  proposals_ = {*first};
  return stretch_.end - stretch_.begin <=
         std::min(setting_.survey.instructions() / kLeastExcerptsInLaunch,
                  kMostExcerptInstructions);
}

std::string Forecast::PackExcerpt() const {
  const Edits proposed = setting_.survey.EditsOf(group(), proposals_.front());
  ExcerptPacker packer;
  setting_.survey.Read(stretch_, [&](const Instruction& instruction, const v1::Site* site, bool) {
    const Edits& edits = proposed.contains(site) ? proposed : edits_;
    const auto edit = record::IsFlagOrPipeBarrier(instruction) ? edits.find(site) : edits.end();
    if (edit == edits.end()) return packer.Add(instruction);
    for (const Instruction& part : *edit->second) packer.Add(part);
  });
  return packer.Take();
}

void Forecast::StartExcerpt() {
  const Role role{.kind = setting_.survey.KindOf(stretch_)};
  setting_.spec.mutable_roster()->Clear();
  record::Fill(role, *setting_.spec.mutable_roster()->add_clients());
  device::Device& device = setting_.device;
  device.StartLaunch(setting_.spec);
  device.Submit(device.Attach(role, "", /*ticket=*/1),
                {.sites = {{.library = true}}, .packed = PackExcerpt(), .finish = true});
  device.outbox() = {};
}

bool Forecast::Judge(const v1::Report& report) {
  v1::Report races;
  for (const v1::Finding& finding : report.findings()) {
    if (finding.kind() == Name(FindingKind::kRace)) *races.add_findings() = finding;
  }
  if (races.findings().empty()) {
    // Whether a trial would get as far as this proposal depends on races beyond the excerpt.
    if (report.stopped() || (clashing_ && !NamesOnly(proposals_.front(), *clashing_))) return false;
    Decide(std::move(proposals_.front()));
    return true;
  }
  proposals_.pop_front();
  if (!clashing_ && MayNarrow(group(), setting_.lines)) {
    clashing_ = PipesOfErrors(races);
    const std::vector<Replacement> narrower =
        NarrowerProposals(setting_.survey.PipesThatMayClash(stretch_), setting_.survey);
    proposals_.assign(narrower.begin(), narrower.end());
  }
  if (proposals_.empty()) Decide(std::nullopt);
  return true;
}

void Forecast::Decide(Verdict verdict) {
  const Group& decided = group();
  const Verdict& kept = verdicts_.emplace_back(std::move(verdict));
  if (kept) edits_.merge(setting_.survey.EditsOf(decided, *kept));
  proposals_.clear();
  clashing_.reset();
}

}  // namespace vnpu::analysis
