// A short cut past planning for the commonest instructions: element-wise, counted, of one type.
#pragma once

#include "server/compute/family.h"

namespace vnpu::compute {

constexpr bool ReadsDestination(Formula formula) {
  return formula >= Formula::kMulAddDst && formula <= Formula::kFusedMulAddRelu;
}

// Returns false, leaving `extents` alone, for any other instruction and for an illegal one.
bool InspectSimple(const Instruction& instruction, const Operation& operation, Extents& extents);

// For a legal instruction. Returns false, having done nothing, if it is not a simple one.
bool ExecuteSimple(const Instruction& instruction, const Operation& operation,
                   const Buffers& buffers);

}  // namespace vnpu::compute
