#include "server/device/exec/polls.h"

#include <algorithm>

#include "common/isa/views.h"
#include "server/device/exec/data.h"
#include "server/device/exec/operands.h"

namespace vnpu::device {
namespace {

// Larger copies move data, and are spared the bookkeeping.
constexpr int64_t kMaxSignalBytes = 128;
constexpr int64_t kMaxSignalPieces = 128;
constexpr int64_t kMaxSignalPieceBytes = 32;
constexpr int64_t kMaxPolledBytes = 16 << 10;

// Blocks that start only when others have ended are ordered with none.
bool CanSynchronise(const Machine& machine, int core) {
  return machine.topology.cores() > 1 &&
         machine.topology.BlockOf(core) < machine.config.resident_blocks;
}

bool MayPoll(const Machine& machine, const Work& work) {
  const CopyView copy(work.instruction);
  return work.stamp.in_program_order && copy.destination().memory == Memory::UB &&
         copy.pieces() * copy.piece_bytes() <= kMaxPolledBytes && !work.RangeOf(1).empty() &&
         CanSynchronise(machine, work.stamp.core);
}

check::Sighting Sight(Machine& machine, const Core& core, const Work& work, int operand,
                      std::span<const Range> pieces, const check::Viewpoint& view) {
  Storage& region = *work.regions[operand];
  const check::SiteId site = work.stamp.site;
  const check::GmSignals::Read read{
      .view = view,
      .source_line = machine.sites[site].known() ? machine.sites.LineKey(site) : 0,
      .allocation = region.allocation,
      .memory = region.bytes,
      .extent = work.RangeOf(operand),
      .last_scalar = work.last_scalar,
      .outputs = core[Pipe::MTE3].issued_access + core[Pipe::FIX].issued_access +
                 core.scalar.last_gm_write};
  check::Sighting sighting;
  for (const Range piece : pieces) {
    machine.deferred.AwaitGm(region, piece, /*to_write=*/false);
    machine.checker.CatchUp(region, piece);
    machine.checker.signals().Sight(read, piece, sighting);
  }
  if (machine.gate == nullptr) return sighting;
  for (const check::Sighting::Signal& signal : sighting.signals) {
    machine.gate->Saw(work.stamp, signal.write);
  }
  return sighting;
}

// The bytes as they are now.
check::Patch PatchOf(const Storage& region, Range range) {
  const auto bytes = region.bytes.subspan(range.begin, range.size());
  return {range.begin, bytes};
}

void CompleteSignal(Machine& machine, Core& core, Work& work, const Clock& clock) {
  if (!machine.deferred.empty()) AwaitOperands(machine, work, /*is_deferred=*/false);
  const Storage& region = *work.regions[0];
  boost::container::small_vector<check::Patch, 1> replaced;
  if (work.extents[0].sparse) {
    for (const Range piece : FootprintOf(work, 0)) replaced.push_back(PatchOf(region, piece));
  } else {
    replaced.push_back(PatchOf(region, work.RangeOf(0)));
  }
  CompleteData(machine, core, work, clock);
  const check::Mode mode = work.extents[0].atomic ? check::Mode::kAtomic : check::Mode::kWrite;
  for (const check::Patch& piece : replaced) {
    machine.checker.signals().Write(region.allocation, region.bytes, piece, mode,
                                    {work.stamp, clock, false});
  }
  if (machine.gate != nullptr) machine.gate->Completed(machine, work.stamp);
}

void CompletePoll(Machine& machine, Core& core, Work& work, const Clock& clock) {
  Storage& region = *work.regions[1];
  const std::vector<Range> pieces = FootprintOf(work, 1);
  check::Sighting sighting = Sight(machine, core, work, 1, pieces, {work.stamp, clock, false});
  machine.checker.NotePoll(region, pieces, work.stamp, sighting);
  for (const check::Sighting::Signal& signal : sighting.signals) {
    std::optional<CopiedSignals>& copied = core.scalar.copied;
    if (!copied) copied = {.clock = Clock(core.number)};
    signal.OrderBefore(copied->clock);
    copied->origin = signal.write;
    if (work.stamp.tick > copied->last_copy.tick) copied->last_copy = work.stamp;
  }
  Exchange(machine, region, sighting.older);
  CompleteData(machine, core, work, clock);
  Exchange(machine, region, sighting.older);
}

}  // namespace

bool MaySignal(const Machine& machine, const Work& work) {
  if (work.instruction.kind == Kind::kCopy) {
    const CopyView copy(work.instruction);
    const bool is_small = work.RangeOf(0).size() <= kMaxSignalBytes ||
                          (work.extents[0].sparse && copy.piece_bytes() <= kMaxSignalPieceBytes &&
                           copy.pieces() <= kMaxSignalPieces);
    if (!is_small || work.RangeOf(0).empty()) return false;
  } else if (!work.instruction.Is(Kind::kScalar, AccessOp::kWrite)) {
    return false;
  }
  return CanSynchronise(machine, work.stamp.core);
}

void CompleteWatchedCopy(Machine& machine, Core& core, Work& work, const Clock& clock) {
  if (work.stamp.may_signal) return CompleteSignal(machine, core, work, clock);
  if (MayPoll(machine, work)) return CompletePoll(machine, core, work, clock);
  CompleteData(machine, core, work, clock);
}

check::Sighting SightByScalar(Machine& machine, const Core& core, const Work& read) {
  if (!machine.checker.MayHaveSignals() || !CanSynchronise(machine, core.number)) return {};
  const Range element = read.RangeOf(0);
  return Sight(machine, core, read, 0, {&element, 1}, {read.stamp, core[Pipe::S].clock, true});
}

void LookAtCopiedSignals(Machine& machine, Core& core, const Work& read) {
  Clock& issuer = core[Pipe::S].clock;
  if (!issuer.Covers(core.scalar.copied->last_copy)) return;
  machine.Receive(issuer, {core.scalar.copied->clock, core.scalar.copied->origin}, read.stamp);
  core.scalar.copied.reset();
  core.IssuerWaited();
}

void Exchange(Machine& machine, Storage& region, std::vector<check::Patch>& patches) {
  if (!patches.empty()) machine.deferred.AwaitAll();
  for (check::Patch& patch : patches) {
    std::ranges::swap_ranges(patch.bytes, region.bytes.subspan(patch.offset));
  }
}

}  // namespace vnpu::device
