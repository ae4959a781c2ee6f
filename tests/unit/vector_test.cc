// The results of the vector operations, against the scalar reference.
#include <gtest/gtest.h>

#include "tests/unit/compute_rig.h"

namespace vnpu::compute {
namespace {

// For the operations that are not quite correctly rounded.
void ForgiveLastPlace(const Bytes& actual, DataType type, Bytes& expected) {
  for (int bit = 0; bit < 8 * kRegion; bit += BitsIn(type)) {
    const uint64_t got = GetBits(actual, bit, BitsIn(type));
    if (got + 1 - GetBits(expected, bit, BitsIn(type)) <= 2)
      SetBits(expected, bit, BitsIn(type), got);
  }
}

class EveryOperation : public testing::TestWithParam<Named<VectorOp>> {};

TEST_P(EveryOperation, GivesTheReferencesResultAndTouchesExactlyItsBytes) {
  const VectorOp op = GetParam().value;
  const std::vector<Signature> signatures = SignaturesOf(op);
  ASSERT_FALSE(signatures.empty());
  const int turns = std::clamp<int>(60 / signatures.size(), op == kCast ? 2 : 6, 15);
  Dice dice;
  Machine machine;
  int turn = 0;
  for (const Signature& signature : signatures) {
    for (const int end = turn + turns; turn < end; ++turn) {
      const Instruction instruction = Draw(op, signature, turn, dice, machine.memory);
      SCOPED_TRACE(fmt::format("{} from {}, mode {}, turn {}", Name(instruction.operands[0].type),
                               Name(instruction.operands[1].type), signature.mode, turn));
      machine.registers = {{dice.Bits(), dice.Bits()}, dice.Bits(), dice.Bits(), dice.Bits()};
      reference::VectorUnit expected;
      expected.memory = machine.memory;
      expected.registers = machine.registers;
      expected.Run(instruction);

      ASSERT_EQ(machine.Run(instruction), expected.value) << machine.why;
      if (op == kExp || op == kLn || op == kRsqrt) {
        ForgiveLastPlace(machine.memory, signature.types[0], expected.memory);
      }
      ASSERT_EQ(FirstDifference(machine.memory, expected.memory), "");
      const auto values = [](const Registers& r) {
        return std::vector{r.compare[0], r.compare[1], r.sum, r.extreme, r.extreme_index, r.merged};
      };
      ASSERT_EQ(values(machine.registers), values(expected.registers));
      for (int i = 0; i < kMaxOperands; ++i) {
        ASSERT_EQ(machine.footprints[i].bytes, expected.footprints[i].bytes) << "operand " << i;
        ASSERT_EQ(machine.footprints[i].read, expected.footprints[i].read) << "operand " << i;
        ASSERT_EQ(machine.footprints[i].written, expected.footprints[i].written) << "operand " << i;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Vector, EveryOperation, testing::ValuesIn(ModelledOperations()),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Vector, GivesKnownAnswers) {
  const struct {
    VectorOp op;
    std::vector<DataType> types;
    Rounding mode;
    uint64_t a, b, result;
  } cases[] = {
      {kAdd, {kHalf, kHalf, kHalf}, {}, 0x6800, 0x3c00, 0x6800},  // 2048 + 1 ties down,
      {kAdd, {kHalf, kHalf, kHalf}, {}, 0x6801, 0x3c00, 0x6802},  // and 2050 + 1 up.
      {kAdd, {kHalf, kHalf, kHalf}, {}, 0x7bff, 0x7bff, 0x7c00},
      {kSub, {kHalf, kHalf, kHalf}, {}, 0x7c00, 0x7c00, 0x7fff},
      {kDiv, {kInt32, kInt32, kInt32}, {}, 0x80000000, 0xffffffff, 0x80000000},
      {kDiv, {kInt64, kInt64, kInt64}, {}, uint64_t{1} << 63, ~uint64_t{0}, uint64_t{1} << 63},
      {kDiv, {kUint8, kUint8, kUint8}, {}, 7, 0, 255},
      {kShiftRightRounded, {kInt16, kInt16}, {}, 17, 5, 1},
      {kCast, {kHalf, kFloat}, Rounding::kNone, 0x4e000000, 0, 0x7bff},
      {kCast, {kHalf, kFloat}, Rounding::kNone, 0xff800000, 0, 0xfc00},
      {kCast, {kHalf, kFloat}, Rounding::kOdd, 0x3f800001, 0, 0x3c01},
      {kCast, {kHalf, kFloat}, Rounding::kCeil, 0x00000001, 0, 0x0001},
      {kCast, {kInt32, kFloat}, Rounding::kRound, 0xc0200000, 0, 0xfffffffd},
      {kCast, {kInt32, kFloat}, Rounding::kRint, 0xc0200000, 0, 0xfffffffe},
      {kCast, {kInt8, kHalf}, Rounding::kCeil, 0x57f8, 0, 127},
      {kCast, {kInt32, kHalf}, Rounding::kRint, 0x7e00, 0, 0},
      {kCast, {kFloat, kInt64}, Rounding::kRint, 0x4000004000000001, 0, 0x5e800001},
  };
  for (const auto& [op, types, mode, a, b, result] : cases) {
    Machine machine;
    SetBits(machine.memory, 8 * kRegion, 64, a);
    SetBits(machine.memory, 16 * kRegion, 64, b);
    Instruction instruction = Vector(op, types, 1);
    instruction.mode = static_cast<uint8_t>(mode);
    instruction.scalar = b;
    ASSERT_TRUE(machine.Run(instruction)) << machine.why;
    EXPECT_EQ(GetBits(machine.memory, 0, 64), result) << Name(op) << std::hex << " of " << a;
  }
}

TEST(Kernels, GiveTheSameBitsWithEachInstructionSet) {
  using enum InstructionSet;
  if (WidestInstructionSet() == kPortable) GTEST_SKIP() << "this CPU has only one set";
  // Every 16-bit pattern, and after them the hard cases of each type.
  constexpr int kPatternBytes = 2 << 16;
  constexpr int kBytes = kPatternBytes + kRegion;
  Dice dice;
  Bytes a(kBytes);
  Bytes b(kBytes);
  Bytes old(2 * kBytes);
  dice.Scramble(b);
  dice.Scramble(old);
  for (int i = 0; i < 1 << 16; ++i) SetBits(a, 16 * i, 16, i);
  for (const auto& [type, name] : Names<DataType>()) {
    for (Bytes* bytes : {&a, &b, &old}) dice.Fill(*bytes, kPatternBytes / kRegion, type, false);
    const auto agree = [&](auto run) {
      Bytes wanted = old;
      run(KernelsFor(kPortable), wanted.data());
      return std::ranges::all_of(std::array{kAvx2, WidestInstructionSet()}, [&](auto set) {
        Bytes results = old;
        run(KernelsFor(set), results.data());
        return std::memcmp(results.data(), wanted.data(), old.size()) == 0;
      });
    };
    for (int f = 0; f < kFormulas; ++f) {
      const auto formula = static_cast<Formula>(f);
      if (KernelsFor(kPortable).Find(formula, type) == nullptr) continue;
      EXPECT_TRUE(agree([&](const Kernels& kernels, std::byte* d) {
        kernels.Find(formula, type)(d, a.data(), b.data(), /*b_repeats=*/false, kBytes);
      })) << "formula "
          << f << " on " << name;
    }
    for (const auto converter : {&Kernels::half_to_float, &Kernels::bfloat16_to_float}) {
      EXPECT_TRUE(agree([&](const Kernels& kernels, std::byte* to) {
        (kernels.*converter)(to, a.data(), kBytes / 2 / kGroupLanes);
      }));
    }
    for (const auto converter : {&Kernels::float_to_half, &Kernels::float_to_bfloat16}) {
      EXPECT_TRUE(agree([&](const Kernels& kernels, std::byte* to) {
        (kernels.*converter)(to, b.data(), kBytes / 4 / kGroupLanes);
      }));
    }
  }
}

}  // namespace
}  // namespace vnpu::compute
