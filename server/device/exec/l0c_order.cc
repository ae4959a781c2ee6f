#include "server/device/exec/l0c_order.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/arguments.h"
#include "common/isa/cube_arguments.h"
#include "server/device/exec/operands.h"

namespace vnpu::device {
namespace {

// From so many fractals of results on, the hardware resolves the dependence by itself.
constexpr int64_t kLargeProduct = 10;

bool IsMmad(const Instruction& in) { return in.Is(Kind::kCube, CubeOp::kMmad); }

UnitFlag UnitFlagOf(const Instruction& in) {
  if (IsMmad(in)) return ArgumentsOf<MmadArguments>(in).unit_flag;
  if (in.Is(Kind::kCube, CubeOp::kFixpipe)) return ArgumentsOf<FixpipeArguments>(in).unit_flag;
  return UnitFlag::kOff;
}

// The numbers of the units that an Mmad writes or a Fixpipe reads. Both work on whole fractals,
// which are two units long.
std::vector<int64_t> UnitsOf(const Work& work) {
  const int operand = IsMmad(work.instruction) ? 0 : 1;
  std::vector<int64_t> units;
  for (const Range range : FootprintOf(work, operand)) {
    const int64_t fractals = (range.size() + 2 * kUnitBytes - 1) / (2 * kUnitBytes);
    const int64_t first = range.begin / kUnitBytes;
    const int64_t end = std::min(first + 2 * fractals, work.regions[operand]->size() / kUnitBytes);
    if (units.empty() && end > first) units.reserve(end - first);
    for (int64_t unit = first; unit < end; ++unit) units.push_back(unit);
  }
  return units;
}

void OrderAfterLargeProducts(Core& core, const Work& mmad) {
  const auto product = ArgumentsOf<MmadArguments>(mmad.instruction);
  const bool is_large = (product.m / kFractalRows) * (product.n / kFractalRows) >= kLargeProduct;
  for (const int64_t number : UnitsOf(mmad)) {
    Tick& last = core.l0c_units[number].last_large_product;
    core[Pipe::M].clock.Advance(Pipe::M, last);
    if (is_large) last = mmad.stamp.tick;
  }
}

}  // namespace

bool UsesUnitFlags(const Instruction& in) {
  return UnitFlagOf(in) != UnitFlag::kOff || FlipsUnitFlags(in);
}

bool FlipsUnitFlags(const Instruction& in) {
  return UnitFlagOf(in) == UnitFlag::kWaitAndFlip || in.Is(Kind::kCube, CubeOp::kClearUnitFlags);
}

std::optional<Range> AwaitedUnit(const Core& core, const Work& work) {
  if (UnitFlagOf(work.instruction) == UnitFlag::kOff) return std::nullopt;
  for (const int64_t number : UnitsOf(work)) {
    const bool raised = !core.l0c_units.empty() && core.l0c_units[number].raised;
    if (raised == IsMmad(work.instruction)) {
      return Range{number * kUnitBytes, (number + 1) * kUnitBytes};
    }
  }
  return std::nullopt;
}

bool TryOrderOnL0C(Machine& machine, Core& core, const Work& work) {
  if (AwaitedUnit(core, work)) return false;
  core.l0c_units.resize(machine.chip.BytesOf(Memory::L0C, core.kind) / kUnitBytes);
  if (IsMmad(work.instruction)) OrderAfterLargeProducts(core, work);
  if (UnitFlagOf(work.instruction) == UnitFlag::kOff) return true;
  const Signal* received = nullptr;
  for (const int64_t number : UnitsOf(work)) {
    const Signal* flip = core.l0c_units[number].last_flip.get();
    if (flip == nullptr || flip == received) continue;
    machine.Receive(core[work.pipe()].clock, *flip, work.stamp);
    received = flip;
  }
  return true;
}

void FlipUnitFlags(Core& core, const Work& work, const Clock& clock) {
  if (!FlipsUnitFlags(work.instruction)) return;
  const auto flip = std::make_shared<Signal>(Signal{clock, work.stamp});
  flip->clock.Advance(work.stamp.lane, work.stamp.tick);
  const auto set = [&](L0CUnit& unit) {
    const bool raises = IsMmad(work.instruction);
    if (std::exchange(unit.raised, raises) != raises) unit.last_flip = flip;
  };
  if (work.instruction.Is(Kind::kCube, CubeOp::kClearUnitFlags)) {
    std::ranges::for_each(core.l0c_units, set);
  } else {
    for (const int64_t number : UnitsOf(work)) set(core.l0c_units[number]);
  }
}

void ReportRaisedUnitFlags(Machine& machine, const Core& core) {
  const std::vector<L0CUnit>& units = core.l0c_units;
  for (auto first = units.begin(); first != units.end();) {
    const auto end = std::find_if(first, units.end(), [&](const L0CUnit& unit) {
      return unit.last_flip != first->last_flip;
    });
    const Range bytes = {(first - units.begin()) * kUnitBytes, (end - units.begin()) * kUnitBytes};
    const L0CUnit& unit = *std::exchange(first, end);
    if (!unit.raised) continue;
    if (check::Diagnosis* found = machine.findings.Count(
            FindingKind::kUnconsumedFlag, check::Severity::kError, {&unit.last_flip->origin, 1})) {
      const Storage& l0c = *core.memories[static_cast<int>(Memory::L0C)];
      found->bytes = l0c.Locate(bytes);
      found->message = fmt::format(
          "the unit flags of {} on {} are still up when the launch ends, and would hold an Mmad of "
          "the next kernel",
          l0c.Describe(bytes), machine.topology.NameOf(core.number));
      found->fix = "move all that this Mmad wrote out of L0C, with unitFlag 3 on the last Fixpipe";
    }
  }
}

}  // namespace vnpu::device
