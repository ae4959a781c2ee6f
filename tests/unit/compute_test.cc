// Copies, and what is refused.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/compute_rig.h"

namespace vnpu::compute {
namespace {

using ::testing::HasSubstr;

Bytes Counting(Machine& machine) {
  for (int i = 0; i < kRegion; ++i) machine.memory[kRegion + i] = static_cast<std::byte>(i + 1);
  return machine.memory;
}

void Put(Bytes& memory, int offset, std::initializer_list<int> bytes) {
  for (const int byte : bytes) memory[offset++] = static_cast<std::byte>(byte);
}

TEST(Copy, MovesPiecesByTheirStrides) {
  Machine machine;
  Bytes expected = Counting(machine);
  ASSERT_TRUE(machine.Run(Copy(3, 2, 32, 5)));
  Put(expected, 0, {1, 2, 3});
  Put(expected, 32, {6, 7, 8});
  EXPECT_EQ(machine.memory, expected);
  EXPECT_EQ(machine.footprints[0].bytes, (std::set<int64_t>{0, 1, 2, 32, 33, 34}));
  EXPECT_EQ(machine.footprints[1].bytes.size(), 6);
}

TEST(Copy, PadsEachPieceToWholeBlocks) {
  for (const Padding padding : {Padding::kScalar, Padding::kFirstElement}) {
    Machine machine;
    Bytes expected = Counting(machine);
    Instruction copy = Copy(4, 2, 96, 4);
    copy.mode = static_cast<uint8_t>(padding);
    copy.operands[0].type = kHalf;
    copy.pad_before = 2;
    copy.pad_after = 28;
    copy.scalar = 0xbbaa;
    ASSERT_TRUE(machine.Run(copy));
    for (const int piece : {0, 1}) {
      const int first = 4 * piece + 1;
      const int filler = padding == Padding::kScalar ? 0xbbaa : first | (first + 1) << 8;
      for (int i = 0; i < 64; i += 2) SetBits(expected, 8 * (96 * piece + i), 16, filler);
      Put(expected, 96 * piece + 2, {first, first + 1, first + 2, first + 3});
    }
    EXPECT_EQ(machine.memory, expected);
    EXPECT_EQ(machine.footprints[0].bytes.size(), 128);
  }
}

TEST(Copy, CombinesAtomicallyAsTheVectorUnitWould) {
  Dice dice;
  for (const auto& [atomic, op] :
       {std::pair{Atomic::kAdd, kAdd}, {Atomic::kMax, kMax}, {Atomic::kMin, kMin}}) {
    for (const DataType type : {kInt8, kInt16, kInt32, kHalf, kBfloat16, kFloat}) {
      Machine machine;
      for (const int region : {0, 1}) dice.Fill(machine.memory, region, type, false);
      reference::VectorUnit expected;
      expected.memory = machine.memory;
      Instruction vector = Vector(op, {type, type, type}, 37);
      vector.operands[1].offset = 0;
      vector.operands[2].offset = kRegion;
      expected.Run(vector);

      Instruction copy = Copy(37 * SizeOf(type));
      copy.op = static_cast<uint8_t>(atomic);
      copy.operands[0] = {.memory = Memory::GM, .type = type};
      ASSERT_TRUE(machine.Run(copy)) << machine.why;
      EXPECT_EQ(machine.memory, expected.memory) << Name(op) << " of " << Name(type);
      EXPECT_TRUE(machine.footprints[0].read);
    }
  }
}

TEST(Inspect, LetsNothingTouchNothingWhereverItPoints) {
  for (Instruction instruction :
       {Copy(0), Copy(32, 0), Vector(kAdd, {kHalf, kHalf, kHalf}),
        Vector(kReduceMax, {kHalf, kHalf, kHalf}), Vector(kGather, {kHalf, kHalf, kUint32})}) {
    for (Operand& operand : instruction.operands) operand.offset = INT64_MIN;
    Machine machine;
    EXPECT_EQ(machine.Run(instruction), 0) << machine.why;
    for (const auto& footprint : machine.footprints) EXPECT_TRUE(footprint.bytes.empty());
  }
}

TEST(Inspect, AlignsResultsToTheirOwnSize) {
  const auto alignment = [](VectorOp op, DataType type, ResultOrder order = {}) {
    Instruction instruction = Vector(op, {type, type}, 64);
    instruction.mode = static_cast<uint8_t>(order);
    Extents extents;
    std::string why;
    EXPECT_TRUE(Inspect(instruction, extents, why)) << why;
    EXPECT_EQ(extents[1].alignment, 32);
    return extents[0].alignment;
  };
  EXPECT_EQ(alignment(kAbs, kHalf), 32);
  EXPECT_EQ(alignment(kReduceSum, kHalf), 2);
  EXPECT_EQ(alignment(kWholeReduceSum, kFloat), 4);
  EXPECT_EQ(alignment(kWholeReduceMax, kFloat), 8);
  EXPECT_EQ(alignment(kWholeReduceMin, kHalf, ResultOrder::kOnlyIndex), 4);
  EXPECT_EQ(alignment(kBlockReduceSum, kHalf), 16);
  EXPECT_EQ(alignment(kPairReduceSum, kHalf), 32);
}

TEST(Inspect, GuessesThatAGatherReadsAllOfItsTable) {
  Instruction gather = Vector(kGather, {kHalf, kHalf, kUint32}, 1);
  gather.operands[1].limit = kRegion + 512;
  Extents extents;
  std::string why;
  ASSERT_TRUE(Inspect(gather, extents, why)) << why;
  EXPECT_TRUE(extents[1].data_dependent);
  EXPECT_EQ(extents[1].begin, kRegion);
  EXPECT_EQ(extents[1].end, kRegion + 512);
}

TEST(Inspect, NamesWhatIsIllegal) {
  const auto with = [](Instruction instruction, void (*change)(Instruction&)) {
    change(instruction);
    return instruction;
  };
  const Instruction add = Vector(kAdd, {kHalf, kHalf, kHalf}, 8);
  const std::pair<Instruction, const char*> cases[] = {
      {Vector(kAdd, {kHalf, kHalf, kHalf}, -1), "count is -1"},
      {Vector(kAdd, {kHalf, kHalf}, 8), "operand 2 is missing"},
      {Vector(kAbs, {kHalf, kHalf, kHalf}, 8), "operand 2 must be absent"},
      {Vector(kAdd, {kHalf, kFloat, kHalf}, 8), "operand 1 has type float; it must be half"},
      {Vector(kExp, {kInt32, kInt32}, 8), "type int32; it must be one of half, bfloat16, float"},
      {Vector(kCast, {kInt64, kUint64}, 8), "64-bit"},
      {with(add, [](Instruction& i) { i.operands[1].memory = Memory::GM; }), "it must be in UB"},
      {with(add, [](Instruction& i) { i.op = 250; }), "op is 250"},
      {with(add, [](Instruction& i) { i.flags = kMasked, i.count = 0, i.repeat = 1 << 30; }),
       "repeat is 1073741824"},
      {with(add, [](Instruction& i) { i.flags = kMasked, i.count = 1 << 30; }),
       "count is 1073741824"},
      {with(Vector(kCast, {kHalf, kFloat}), [](Instruction& i) { i.mode = 7; }), "mode is 7"},
      {Copy(-1), "bytes is -1"},
      {Copy(32, 1 << 20), "pieces is 1048576"},
      {Copy(32, 2, -32), "the destination's stride is -32"},
      {Copy(1 << 16, 1 << 15), "pieces that overlap"},
      {with(Copy(32), [](Instruction& i) { i.op = 1; }), "must be in GM"},
  };
  for (const auto& [instruction, message] : cases) {
    Machine machine;
    EXPECT_FALSE(machine.Run(instruction));
    EXPECT_THAT(machine.why, HasSubstr(message));
  }
}

TEST(Execute, StaysInsideItsBuffersWhenTheDataHasChanged) {
  Instruction keep_all = Vector(kGatherMask, {kHalf, kHalf, kUint16});
  keep_all.repeat = 1;
  keep_all.operands[0].offset = kMemoryBytes - 32;
  for (const Instruction& instruction : {Vector(kGather, {kHalf, kHalf, kUint32}, 8), keep_all}) {
    Bytes memory(2 * kMemoryBytes, std::byte{0x5a});
    const std::span buffer(memory.data(), kMemoryBytes);
    std::ranges::fill(buffer, std::byte{0xff});
    Registers registers;
    Execute(instruction, {buffer, buffer, buffer, buffer}, registers);
    EXPECT_EQ(std::ranges::count(memory, std::byte{0x5a}), kMemoryBytes);
  }
}

// Overwrites a few fields with values that are near a limit, or anything at all.
void Damage(Instruction& instruction, Dice& dice) {
  for (int changes = dice.Below(4); changes > 0; --changes) {
    const uint64_t near_power = (uint64_t{1} << dice.Below(64)) + dice.Below(3) - 1;
    const uint64_t value = std::array<uint64_t, 4>{dice.Bits(), near_power, -near_power,
                                                   dice.Bits() % 16}[dice.Below(4)];
    Operand& operand = instruction.operands[dice.Below(kMaxOperands)];
    switch (dice.Below(14)) {  // clang-format off
      case 0: instruction.op = value; break;
      case 1: instruction.mode = value; break;
      case 2: instruction.flags = value; break;
      case 3: instruction.count = value; break;
      case 4: instruction.repeat = value; break;
      case 5: instruction.mask[value % 2] = near_power; break;
      case 6: instruction.scalar = value; break;
      case 7: instruction.pad_before = value; break;
      case 8: operand.offset = value; break;
      case 9: operand.offset = value % kMemoryBytes, operand.limit = near_power; break;
      case 10: operand.stride = value; break;
      case 11: operand.block_stride = value; break;
      case 12: operand.type = static_cast<DataType>(value); break;
      default: operand.memory = static_cast<Memory>(value);
    }  // clang-format on
  }
}

TEST(Garbage, IsRefusedOrKeepsToItsFootprint) {
  Dice dice;
  Machine machine;
  int ran = 0;
  for (const auto& [op, name] : ModelledOperations()) {
    const std::vector<Signature> signatures = SignaturesOf(op);
    Bytes before(kMemoryBytes);
    for (int turn = 0; turn < 60; ++turn) {
      const Signature& signature = signatures[dice.Below(signatures.size())];
      Instruction instruction = Vector(op, signature.types);
      instruction.mode = signature.mode;
      dice.ChooseForm(instruction, turn, 32);
      if (turn % 10 == 0) {
        instruction = Copy(dice.Below(99), dice.Below(4), dice.Below(99), dice.Below(99));
        instruction.mode = dice.Below(3);
      }
      Damage(instruction, dice);
      dice.Scramble(before);
      if (op == kGather || op == kGatherb) {
        for (int i = 0; i < kRegion; i += 4) SetBits(before, 8 * (2 * kRegion + i + 1), 24, 0);
      }
      machine.memory = before;
      machine.registers = {};
      const std::optional<uint64_t> value = machine.Run(instruction);
      if (!value) continue;
      ++ran;

      // Other bytes neither change nor matter.
      Machine other;
      dice.Scramble(other.memory);
      for (const auto& footprint : machine.footprints) {
        for (const int64_t byte : footprint.bytes) other.memory[byte] = before[byte];
      }
      ASSERT_EQ(other.Run(instruction), value) << name << ", turn " << turn;
      for (const auto& footprint : machine.footprints) {
        for (const int64_t byte : footprint.bytes) {
          if (footprint.written) before[byte] = other.memory[byte];
        }
      }
      ASSERT_EQ(FirstDifference(machine.memory, before), "") << name << ", turn " << turn;
    }
  }
  EXPECT_GT(ran, 1000);
}

}  // namespace
}  // namespace vnpu::compute
