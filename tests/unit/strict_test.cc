// The strict rules that only a client of the protocol can break: Ascend C stops short of them.
#include "server/compute/strict.h"

#include <gtest/gtest.h>

#include <string>

#include "server/compute/compute.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::compute {
namespace {

Instruction OneLaneOf(VectorOp op, uint32_t repeats) {
  Instruction instruction = Instruction::Of(Kind::kVector, op);
  instruction.flags = kMasked;
  instruction.mask[0] = 1;
  instruction.repeat = repeats;
  for (const int i : {0, 1}) {
    instruction.operands[i] = {
        .offset = i << 16, .stride = 1, .memory = Memory::UB, .type = DataType::kFloat};
  }
  return instruction;
}

std::string BreachOf(const Instruction& instruction) {
  Extents extents;
  std::string why;
  EXPECT_TRUE(Inspect(instruction, extents, why)) << why;
  const std::optional<Breach> breach = FindBreach(instruction, extents);
  return breach ? breach->why : "";
}

TEST(Strict, AllowsMoreThan255RepeatsOnlyInAFullReduction) {
  EXPECT_EQ(BreachOf(OneLaneOf(VectorOp::kAbs, 255)), "");
  EXPECT_EQ(BreachOf(OneLaneOf(VectorOp::kAbs, 256)), "repeat is 256; it must be at most 255");
  EXPECT_EQ(BreachOf(OneLaneOf(VectorOp::kReduceSum, 256)), "");
}

TEST(Strict, RefusesACastThatTheChipLacks) {
  Instruction cast = OneLaneOf(VectorOp::kCast, 1);
  cast.operands[0].type = DataType::kHalf;
  EXPECT_EQ(BreachOf(cast), "");
  cast.operands[0].type = DataType::kInt8;
  EXPECT_EQ(BreachOf(cast), "this chip does not have it from float to int8");
}

}  // namespace
}  // namespace vnpu::compute
