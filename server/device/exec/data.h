// The instructions that touch memory: how all but scalar accesses complete.
#pragma once

#include "common/isa/table.h"
#include "server/device/state/machine.h"

namespace vnpu::device {

inline bool TouchesMemory(Kind kind) {
  return Computes(kind) || kind == Kind::kScalar || kind == Kind::kAccess;
}

// Whether its pipe finishes all earlier work before it starts `work`.
inline bool IsOrdered(const Machine& machine, const Work& work) {
  return work.pipe() == Pipe::S ||
         (work.pipe() == Pipe::V && (work.autosync || machine.chip.Has(Feature::kOrderedVector)));
}

// Reports local operands that reach past their tensor.
void CheckTensorLimits(Machine& machine, const Work& work);

// Awaits the deferred work that must come before `work`. If that is deferred too, its own core's
// comes first by itself.
void AwaitOperands(Machine& machine, const Work& work, bool is_deferred);

// Checks one that computes, or an Access, that started at `clock`, carries it out or defers that,
// and answers its call.
void CompleteData(Machine& machine, Core& core, Work& work, const Clock& clock);

}  // namespace vnpu::device
