#include "server/compute/compute.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <optional>
#include <random>

#include "common/names.h"
#include "server/compute/kernels.h"
#include "tests/unit/vector_reference.h"

namespace vnpu::compute {
namespace {

using enum DataType;
using enum VectorOp;
using reference::BitsIn;
using reference::Bytes;
using reference::GetBits;
using reference::SetBits;
using ::testing::HasSubstr;

// Each operand has a region of its own, unless a test says otherwise.
constexpr int kRegion = 2048;
constexpr int kMemoryBytes = kMaxOperands * kRegion;

// Drives compute.h as the device does.
struct Machine {
  Bytes memory = Bytes(kMemoryBytes);
  Registers registers;
  std::array<reference::Footprint, kMaxOperands> footprints;
  std::string why;

  // Nothing if the instruction is illegal or out of bounds.
  std::optional<uint64_t> Run(const Instruction& instruction) {
    Extents extents;
    footprints = {};
    why.clear();
    if (!Inspect(instruction, extents, why)) {
      EXPECT_FALSE(why.empty());
      return std::nullopt;
    }
    const auto outside = [](const auto& range) {
      return range.begin < range.end && (range.begin < 0 || range.end > kMemoryBytes);
    };
    for (const Extent& extent : extents) {
      if (!extent.data_dependent && outside(extent)) return std::nullopt;
    }
    const Buffers buffers = {memory, memory, memory, memory};
    for (int i = 0; i < kMaxOperands; ++i) {
      const std::vector<Range> ranges = RangesOf(instruction, i, extents[i], buffers);
      if (std::ranges::any_of(ranges, outside)) return std::nullopt;
      for (const Range range : ranges) {
        for (int64_t byte = range.begin; byte < range.end; ++byte) footprints[i].bytes.insert(byte);
      }
      footprints[i].read = extents[i].read && !ranges.empty();
      footprints[i].written = extents[i].written && !ranges.empty();
    }
    return Execute(instruction, buffers, registers);
  }

  static std::vector<Range> RangesOf(const Instruction& instruction, int operand,
                                     const Extent& extent, const Buffers& buffers) {
    if (extent.begin == extent.end) return {};
    if (!extent.sparse) return {{extent.begin, extent.end}};
    std::vector<Range> ranges;
    Trace(instruction, operand, buffers, ranges);
    for (size_t i = 1; i < ranges.size(); ++i) EXPECT_GT(ranges[i].begin, ranges[i - 1].end);
    if (!extent.data_dependent) {
      EXPECT_EQ(ranges.at(0).begin, extent.begin);
      EXPECT_EQ(ranges.back().end, extent.end);
    }
    return ranges;
  }
};

Operand InRegion(int region, DataType type) {
  return {.offset = region * kRegion,
          .stride = 8,
          .memory = Memory::UB,
          .type = type,
          .block_stride = 1};
}

// An operand of this type is absent.
constexpr auto kAbsent = static_cast<DataType>(255);

Instruction Vector(VectorOp op, const std::vector<DataType>& types, int64_t count = 0) {
  Instruction instruction = Instruction::Of(Kind::kVector, op);
  instruction.count = count;
  for (int i = 0; const DataType type : types) {
    if (type != kAbsent) instruction.operands[i] = InRegion(i, type);
    ++i;
  }
  return instruction;
}

Instruction Copy(int64_t bytes, uint32_t pieces = 1, int64_t to_stride = 0,
                 int64_t from_stride = 0) {
  Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
  copy.count = bytes;
  copy.repeat = pieces;
  copy.operands[0] = {.stride = to_stride, .memory = Memory::UB};
  copy.operands[1] = {.offset = kRegion, .stride = from_stride, .memory = Memory::GM};
  return copy;
}

class Dice {
 public:
  uint64_t Bits() { return engine_(); }
  int Below(int limit) { return static_cast<int>(engine_() % limit); }

  // Favours what rounds badly: ties, the ends of each range, zeros, infinities and NaNs.
  uint64_t Element(DataType type, bool tame) {
    static constexpr double kEdges[] = {0,        1,        0.5,      7.5,    127.5,      255.5,
                                        2049,     2051,     32767.5,  65504,  65520,      0x1p-24,
                                        0x1p-25,  0x1p31,   0x1p63,   0x1p64, 0x1.ffp127, 0x1.01p0,
                                        0x1.03p0, 0x1p-134, HUGE_VAL, NAN};
    const int bits = BitsIn(type);
    const int choice = tame ? 0 : Below(4);
    if (choice == 3) return Bits();
    if (!reference::IsFloating(type)) {
      if (choice == 0) return Below(41) - 20;
      // A power of two, with ties and near ties beneath it.
      const int top = Below(bits);
      const uint64_t tie = (uint64_t{1} << top) >> std::array{8, 11, 24}[Below(3)];
      return ((uint64_t{1} << top) + tie * Below(4) + Below(3) - 1) * (Below(2) * 2 - 1);
    }
    const double sign = Below(2) * 2 - 1;
    if (choice == 0) return Number(sign * Below(2000) / (Below(2) == 0 ? 4 : 16)).ToBits(type);
    return Number(sign * kEdges[Below(std::size(kEdges))]).ToBits(type) +
           (choice == 1 ? 0 : Below(3) - 1);
  }

  // From a pool, since drawing elements is slow.
  void Fill(Bytes& memory, int region, DataType type, bool tame) {
    Bytes& pool = pools_[{type, tame}];
    if (pool.empty()) {
      pool.resize(4 * kRegion);
      for (size_t bit = 0; bit < 8 * pool.size(); bit += BitsIn(type)) {
        SetBits(pool, bit, BitsIn(type), Element(type, tame));
      }
    }
    std::memcpy(&memory[region * kRegion], &pool[Below(3 * kRegion / 8) * 8], kRegion);
  }

  void Scramble(Bytes& memory) {
    for (size_t i = 0; i < memory.size(); i += 8) {
      const uint64_t bits = Bits();
      std::memcpy(&memory[i], &bits, 8);
    }
  }

  // By turns the count, mask and counter forms, small enough for a region.
  void ChooseForm(Instruction& instruction, int turn, int lanes) {
    instruction.flags = turn % 3 == 0 ? 0 : kMasked;
    instruction.count = turn % 3 == 1 ? 0 : 1 + Below(2 * lanes + lanes / 2);
    instruction.repeat = turn % 3 == 2 ? 1 + Below(2) : 1 + Below(3);
    const int leading = Below(129);
    for (const int word : {0, 1}) {
      const int ones = std::clamp(leading - 64 * word, 0, 64);
      instruction.mask[word] = ones == 0 ? 0 : reference::Ones(ones);
      if (turn % 2 == 0) instruction.mask[word] = Bits() & (Bits() | Bits() << 32);
    }
    for (Operand& operand : instruction.operands) {
      operand.block_stride = Below(3);
      operand.stride = std::array{0, 1, 4, 8, 8, 13}[Below(6)];
    }
  }

 private:
  std::mt19937_64 engine_{20};
  std::map<std::pair<DataType, bool>, Bytes> pools_;
};

struct Signature {
  std::vector<DataType> types;
  int mode = 0;
};

// Every combination of types and mode that `op` takes.
std::vector<Signature> SignaturesOf(VectorOp op) {
  const std::vector<DataType> floats = {kHalf, kBfloat16, kFloat};
  const std::vector<DataType> integers = {kInt8,  kUint8,  kInt16, kUint16,
                                          kInt32, kUint32, kInt64, kUint64};
  std::vector<DataType> all = floats;
  all.insert(all.end(), integers.begin(), integers.end());
  std::vector<Signature> list;
  const auto add = [&](const std::vector<DataType>& types, size_t operands, int modes = 1) {
    for (const DataType type : types) {
      for (int mode = 0; mode < modes; ++mode) list.push_back({std::vector(operands, type), mode});
    }
  };
  const auto is = [&](std::initializer_list<VectorOp> ops) {
    return std::ranges::count(ops, op) > 0;
  };
  if (op <= kMin || is({kAnd, kOr, kAddRelu, kSubRelu})) add(all, 3);
  if (is({kAdds, kMuls, kMaxs, kMins, kCopy, kAbs, kRelu, kNot, kBrcb, kTranspose})) add(all, 2);
  if (is({kDuplicate, kCreateVecIndex, kGetCmpMask})) add(all, 1);
  if (is({kExp, kLn, kSqrt, kRsqrt, kReciprocal, kLeakyRelu, kAxpy})) add(floats, 2);
  if (is({kShiftLeft, kShiftRight, kShiftRightRounded})) add(integers, 2);
  if (is({kMulAddDst, kFusedMulAdd, kMulAddRelu})) add(floats, 3);
  if (op == kAxpy) list.push_back({{kFloat, kHalf}});
  if (op == kMulAddDst) list.push_back({{kFloat, kHalf, kHalf}});
  if (op == kCastDequant) list.push_back({{kHalf, kInt32}});
  if (op == kAddDeqRelu) list.push_back({{kHalf, kInt32, kInt32}});
  if (is({kAddReluCast, kSubReluCast, kMulCast})) {
    list = {{{kInt8, kHalf, kHalf}},
            {{kUint8, kHalf, kHalf}},
            {{kInt8, kInt16, kInt16}},
            {{kHalf, kFloat, kFloat}}};
  }
  if (op >= kReduceSum && op <= kReduceMin) add({kHalf, kFloat}, 3, 2);
  if (op >= kReduceSum && op <= kPairReduceSum)
    add({kHalf, kFloat}, 2, op >= kWholeReduceSum ? 4 : 2);
  if (op == kSetCmpMask) list.push_back({{kAbsent, kUint8}});
  for (int mode = 0; op == kReadRegister && mode < 5; ++mode) list.push_back({{}, mode});
  if (op == kCast) all.push_back(kInt4);
  for (const DataType t : all) {
    for (int mode = 0; mode < 8; ++mode) {
      for (const DataType u : all) {
        if (op == kCast && mode < 7 && SizeOf(t) + SizeOf(u) < 16) list.push_back({{t, u}, mode});
      }
      const DataType bits = SizeOf(t) > 1 && mode % 2 == 0 ? kAbsent : kUint8;
      if (op == kCompare && mode < 6) list.push_back({{bits, t, t}, mode});
      if (op == kCompares && mode < 6) list.push_back({{kUint8, t}, mode});
      if (op == kSelect && mode < 4)
        list.push_back({{t, kUint8, t, mode % 2 == 0 ? t : kAbsent}, mode});
      if (op == kSelect && mode == 0) list.push_back({{t, bits, t, t}});
      if (op == kGatherMask) list.push_back({{t, t, mode == 0 ? kUint32 : kAbsent}, mode});
    }
    if (is({kGather, kGatherb}) && SizeOf(t) > 1) list.push_back({{t, t, kUint32}});
  }
  return list;
}

// Fills in the rest of an instruction, and its operands' data.
Instruction Draw(VectorOp op, const Signature& signature, int turn, Dice& dice, Bytes& memory) {
  Instruction instruction = Vector(op, signature.types);
  instruction.mode = signature.mode;
  int widest = 1;
  for (int i = 0; i < kMaxOperands; ++i) {
    const Operand& operand = instruction.operands[i];
    if (operand.memory == Memory::kNone) continue;
    widest = std::max(widest, SizeOf(operand.type));
    instruction.scalar = dice.Element(operand.type, turn % 2 == 1);
    // Sums of wild values are nearly always NaN.
    const bool reduces = op >= kReduceSum && op <= kPairReduceSum;
    if (i > 0 || op != kCast) dice.Fill(memory, i, operand.type, reduces && turn % 4 != 0);
  }
  dice.ChooseForm(instruction, turn, 256 / widest);
  if (op == kCastDequant || op == kAddDeqRelu) instruction.scalar = dice.Element(kHalf, turn > 2);
  if (op == kTranspose) std::ranges::generate(instruction.mask, [&] { return 1 + dice.Below(9); });
  if (op == kPairReduceSum) instruction.operands[0].stride %= 5;
  if (op == kGather || op == kGatherb) {
    instruction.scalar = op == kGather ? dice.Below(64) : 0;
    for (int i = 0; i < kRegion; i += 4)
      SetBits(memory, 8 * (2 * kRegion + i), 32, dice.Below(999));
  }
  const bool may_alias = op <= kMins || op == kCopy || (op >= kReduceSum && op <= kPairReduceSum);
  if (may_alias && turn % 5 == 4) instruction.operands[0].offset = kRegion;
  return instruction;
}

// For the operations that are not quite correctly rounded.
void ForgiveLastPlace(const Bytes& actual, DataType type, Bytes& expected) {
  for (int bit = 0; bit < 8 * kRegion; bit += BitsIn(type)) {
    const uint64_t got = GetBits(actual, bit, BitsIn(type));
    if (got + 1 - GetBits(expected, bit, BitsIn(type)) <= 2)
      SetBits(expected, bit, BitsIn(type), got);
  }
}

std::string FirstDifference(const Bytes& actual, const Bytes& expected) {
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return "";
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  return fmt::format("byte {} is {:#x}, not {:#x}", got - actual.begin(),
                     std::to_integer<int>(*got), std::to_integer<int>(*wanted));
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
      ASSERT_EQ(std::memcmp(&machine.registers, &expected.registers, sizeof(Registers)), 0);
      for (int i = 0; i < kMaxOperands; ++i) {
        ASSERT_EQ(machine.footprints[i].bytes, expected.footprints[i].bytes) << "operand " << i;
        ASSERT_EQ(machine.footprints[i].read, expected.footprints[i].read) << "operand " << i;
        ASSERT_EQ(machine.footprints[i].written, expected.footprints[i].written) << "operand " << i;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Vector, EveryOperation,
                         testing::ValuesIn(Names<VectorOp>().begin(), Names<VectorOp>().end()),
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

TEST(Kernels, GiveTheSameBitsWithAndWithoutSimd) {
  if (SimdKernels() == nullptr) GTEST_SKIP() << "this CPU runs only the portable kernels";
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
      Bytes results[] = {old, old};
      run(PortableKernels(), results[0].data());
      run(*SimdKernels(), results[1].data());
      return std::memcmp(results[0].data(), results[1].data(), old.size()) == 0;
    };
    for (int f = 0; f < kFormulas; ++f) {
      const auto formula = static_cast<Formula>(f);
      if (PortableKernels().Find(formula, type) == nullptr) continue;
      EXPECT_TRUE(agree([&](const Kernels& kernels, std::byte* d) {
        kernels.Find(formula, type)(d, a.data(), b.data(), kBlockBytes, kBytes / kBlockBytes);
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
      {Vector(kAdd, {kHalf, kHalf, kHalf}, -1), "Add: count is -1"},
      {Vector(kAdd, {kHalf, kHalf}, 8), "Add: operand 2 is missing"},
      {Vector(kAbs, {kHalf, kHalf, kHalf}, 8), "Abs: operand 2 must be absent"},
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
  for (const auto& [op, name] : Names<VectorOp>()) {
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
