// The vector unit's own Transpose: one matrix of 16 by 16 elements of 16 bits.
#include <cstring>

#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

constexpr int kSide = 16;
using Matrix = uint16_t[kSide][kSide];

bool PrepareTranspose(Plan& plan) {
  plan.Write(0, Footprint{sizeof(Matrix)});
  plan.Read(1, Footprint{sizeof(Matrix)});
  return plan.CheckSameType(1, 0) && (plan.instruction.count == kSide * kSide ||
                                      Refuse(plan.why, "it has {} elements, but must have {}",
                                             plan.instruction.count, kSide * kSide));
}

uint64_t ExecuteTranspose(const Run& run) {
  Matrix from;  // The operands may be the same.
  Matrix to;
  std::memcpy(from, run.AddressOf(1), sizeof(from));
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) to[row][column] = from[column][row];
  }
  std::memcpy(run.AddressOf(0), to, sizeof(to));
  return 0;
}

}  // namespace

extern const Family kSquareTransposition = {PrepareTranspose, ExecuteTranspose};

}  // namespace vnpu::compute
