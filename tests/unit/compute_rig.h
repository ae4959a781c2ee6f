// Runs copies and vector operations without a device, and draws random ones.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <optional>
#include <random>

#include "common/isa/names.h"
#include "server/compute/compute.h"
#include "server/compute/kernels.h"
#include "tests/unit/vector_reference.h"

namespace vnpu::compute {

using enum DataType;
using enum VectorOp;
using reference::BitsIn;
using reference::Bytes;
using reference::GetBits;
using reference::SetBits;

// Each operand has a region of its own, unless a test says otherwise.
inline constexpr int kRegion = 2048;
inline constexpr int kMemoryBytes = kMaxOperands * kRegion;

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

inline Operand InRegion(int region, DataType type) {
  return {.offset = region * kRegion,
          .stride = 8,
          .memory = Memory::UB,
          .type = type,
          .block_stride = 1};
}

// An operand of this type is absent.
inline constexpr auto kAbsent = static_cast<DataType>(255);

inline Instruction Vector(VectorOp op, const std::vector<DataType>& types, int64_t count = 0) {
  Instruction instruction = Instruction::Of(Kind::kVector, op);
  instruction.count = count;
  for (int i = 0; const DataType type : types) {
    if (type != kAbsent) instruction.operands[i] = InRegion(i, type);
    ++i;
  }
  return instruction;
}

inline Instruction Copy(int64_t bytes, uint32_t pieces = 1, int64_t to_stride = 0,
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

// Those that vector_reference.h models. rearrange_test.cc has the others.
inline std::vector<Named<VectorOp>> ModelledOperations() {
  std::vector<Named<VectorOp>> operations;
  for (const Named<VectorOp>& named : Names<VectorOp>()) {
    if (named.value <= VectorOp::kReadRegister) operations.push_back(named);
  }
  return operations;
}

// Every combination of types and mode that `op` takes.
inline std::vector<Signature> SignaturesOf(VectorOp op) {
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
inline Instruction Draw(VectorOp op, const Signature& signature, int turn, Dice& dice,
                        Bytes& memory) {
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

inline std::string FirstDifference(const Bytes& actual, const Bytes& expected) {
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return "";
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  return fmt::format("byte {} is {:#x}, not {:#x}", got - actual.begin(),
                     std::to_integer<int>(*got), std::to_integer<int>(*wanted));
}

}  // namespace vnpu::compute
