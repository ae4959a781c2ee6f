// Runs one instruction that has named arguments, with a memory for each operand, and holds it to
// the footprint that it declares.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "common/isa/arguments.h"
#include "server/compute/compute.h"
#include "vnpu/number.h"

namespace vnpu::compute {

inline int Ceil(int value, int unit) { return (value + unit - 1) / unit; }

inline int BitsIn(DataType type) { return type == DataType::kInt4 ? 4 : 8 * SizeOf(type); }

// A memory full of elements, which starts as noise.
class Elements {
 public:
  Elements(Memory memory, DataType type, int bytes = 24 << 10)
      : memory(memory), type(type), bytes(bytes) {
    static std::minstd_rand noise(7);
    for (std::byte& byte : this->bytes) byte = static_cast<std::byte>(noise() >> 8);
  }

  uint64_t Bits(int64_t i) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes.at(i * BitsIn(type) / 8), SizeOf(type));
    return type == DataType::kInt4 ? bits >> 4 * (i % 2) & 15 : bits;
  }
  void SetBits(int64_t i, uint64_t bits) {
    if (type == DataType::kInt4) {
      bits = (bits & 15) << 4 * (i % 2) | Bits(i ^ 1) << 4 * (1 - i % 2);
    }
    std::memcpy(&bytes.at(i * BitsIn(type) / 8), &bits, SizeOf(type));
  }
  double operator[](int64_t i) const { return Number::FromBits(type, Bits(i)).ToDouble(); }
  void Set(int64_t i, double value) {
    SetBits(i, type == DataType::kInt4 ? static_cast<int64_t>(value) : Number(value).ToBits(type));
  }

  Memory memory;
  DataType type;
  std::vector<std::byte> bytes;
};

class FootprintRig {
 public:
  // Returns why the instruction is refused, or "". A null operand is absent.
  template <typename Op, typename Arguments>
  std::string Run(Op op, std::vector<Elements*> operands, const Arguments& arguments,
                  uint64_t scalar = 0) {
    Instruction in = Instruction::Of(std::is_same_v<Op, CubeOp> ? Kind::kCube : Kind::kVector, op);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] == nullptr) continue;
      in.operands[i] = {
          .offset = offsets[i], .memory = operands[i]->memory, .type = operands[i]->type};
    }
    in.scalar = scalar;
    if (const auto why = Pack(arguments, in)) return *why;
    return Run(in, operands);
  }

  std::string Run(const Instruction& in, std::vector<Elements*> operands) {
    Extents extents;
    if (std::string why; !Inspect(in, extents, why)) return why;
    operands.resize(kMaxOperands);
    Buffers buffers;
    for (int i = 0; i < kMaxOperands; ++i) {
      if (operands[i] != nullptr) buffers[i] = operands[i]->bytes;
    }
    // A second run has every byte outside the footprints inverted, and must not notice.
    std::array<std::vector<std::byte>, kMaxOperands> others;
    std::array<std::vector<bool>, kMaxOperands> inside;
    Buffers other_buffers;
    for (int i = 0; i < kMaxOperands; ++i) {
      inside[i] = Inside(in, i, extents[i], buffers);
      others[i].assign(buffers[i].begin(), buffers[i].end());
      for (size_t at = 0; at < others[i].size(); ++at) {
        if (!inside[i][at] || !extents[i].read) others[i][at] = ~others[i][at];
      }
      other_buffers[i] = others[i];
    }
    Registers other_registers = registers;
    Execute(in, other_buffers, other_registers);
    Execute(in, buffers, registers);
    for (size_t at = 0; at < others[0].size(); ++at) {
      if (others[0][at] == (inside[0][at] ? buffers[0][at] : ~buffers[0][at])) continue;
      ADD_FAILURE() << "byte " << at << " of the destination disagrees with the footprints";
      break;
    }
    return "";
  }

  Registers registers;
  std::array<int64_t, kMaxOperands> offsets = {};

 private:
  static std::vector<bool> Inside(const Instruction& in, int operand, const Extent& extent,
                                  const Buffers& buffers) {
    std::vector<Range> ranges;
    if (extent.sparse) {
      Trace(in, operand, buffers, ranges);
    } else {
      ranges.push_back({extent.begin, extent.end});
    }
    std::vector<bool> inside(buffers[operand].size());
    for (const Range range : ranges) {
      EXPECT_TRUE(range.begin >= extent.begin && range.end <= extent.end);
      for (int64_t at = range.begin; at < range.end; ++at) inside.at(at) = true;
    }
    return inside;
  }
};

// For comparing whole memories without printing them.
inline testing::AssertionResult AreSame(const Elements& actual, const Elements& expected) {
  for (int64_t i = 0; i < std::ssize(actual.bytes) * 8 / BitsIn(actual.type); ++i) {
    if (actual.Bits(i) == expected.Bits(i)) continue;
    return testing::AssertionFailure() << "element " << i << " has the bits " << std::hex
                                       << actual.Bits(i) << ", not " << expected.Bits(i);
  }
  return testing::AssertionSuccess();
}

}  // namespace vnpu::compute
