// Caches Place's result for each of a decoder's registers. In a loop, an instruction mostly repeats
// or only moves in GM, and then just its bounds are checked again.
#pragma once

#include <optional>
#include <utility>

#include "common/isa/table.h"
#include "server/device/exec/legality.h"

namespace vnpu::device {

static_assert(!Computes(Instruction().kind), "a cleared register must have no placement");

// Only the start of a tile, as the processor follows a longer one by itself.
inline void Prefetch(const Storage& region, int64_t offset) {
  constexpr int kLineBytes = 64;
  constexpr int kBytes = 4 * kLineBytes;
  if (offset < 0 || offset > region.size() - kBytes) return;
  for (int i = 0; i < kBytes; i += kLineBytes) __builtin_prefetch(&region.bytes[offset + i]);
}

// Updates `last` for its register's new instruction. If this fails, `last` is invalid.
// A stale one is never reused: its register was cleared, or held a kind that does not compute.
inline bool TryReuse(Placement& last, const Decoder& decoder, const Instruction& instruction) {
  if (last.lane == check::kIssuerLane) return false;
  if (decoder.HasRepeated()) return true;
  if (last.gm_operand < 0 || !decoder.HasOnlyMoved(last.gm_operand)) return false;
  compute::Extent& extent = last.extents[last.gm_operand];
  const int64_t offset = instruction.operands[last.gm_operand].offset;
  const int64_t size = last.regions[last.gm_operand]->size();
  if (offset < 0 || offset > size || (offset & (extent.alignment - 1)) != 0) return false;
  const int64_t shift = offset - std::exchange(last.gm_offset, offset);
  extent.begin += shift;
  extent.end += shift;
  // The line's next pass is likely to move as far again.
  Prefetch(*last.regions[last.gm_operand], extent.begin + shift);
  return extent.begin >= 0 && extent.end <= size;
}

inline Placement PlacementOf(const Work& work) {
  Placement placement{work.extents, work.regions, work.stamp.lane};
  for (int i = 0; i < kMaxOperands; ++i) {
    if (work.regions[i] == nullptr || work.regions[i]->memory != Memory::GM) continue;
    if (placement.gm_operand >= 0 || work.RangeOf(i).empty() || work.depends_on_data()) return {};
    placement.gm_operand = i;
    placement.gm_offset = work.instruction.operands[i].offset;
  }
  return placement;
}

// As Place, for the instruction that `feed` has just decoded.
inline std::optional<Fault> PlaceFromFeed(Machine& machine, Core& core, Pipe client_pipe,
                                          Feed& feed, Work& work) {
  // In an open launch, the allocation may have been freed since.
  if (!Computes(work.instruction.kind) || machine.config.open) {
    return Place(machine, core, client_pipe, work);
  }
  if (feed.placements.empty()) feed.placements.resize(kCodecRegisters);
  Placement& last = feed.placements[feed.decoder.last_register()];
  if (TryReuse(last, feed.decoder, work.instruction)) {
    work.extents = last.extents;
    work.regions = last.regions;
    work.stamp.lane = last.lane;
    return std::nullopt;
  }
  std::optional<Fault> fault = Place(machine, core, client_pipe, work);
  last = fault ? Placement() : PlacementOf(work);
  return fault;
}

}  // namespace vnpu::device
