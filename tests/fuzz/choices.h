// Turns a fuzzer's bytes into instructions. Most are close to legal, since the device refuses a
// random one at once, but any field can take any value.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string>

#include "common/isa/names.h"
#include "common/isa/table.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::fuzz {

class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }

  // Zero, once the bytes have run out.
  int Below(int end) {
    if (empty()) return 0;
    const int byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return byte % end;
  }
  bool OneIn(int count) { return Below(count) == count - 1; }

  template <typename T>
  T Pick(std::initializer_list<T> values) {
    return values.begin()[Below(static_cast<int>(values.size()))];
  }

  std::string Bytes(int count) {
    std::string bytes;
    while (count-- > 0) bytes += static_cast<char>(Below(256));
    return bytes;
  }

  Instruction AnInstruction() {
    Instruction in = NearlyLegal();
    in.site = Below(4);
    while (OneIn(12)) Spoil(in);
    return in;
  }

 private:
  Pipe APipe() { return static_cast<Pipe>(1 + Below(8)); }

  Operand AnOperand(Memory memory, DataType type) {
    if (OneIn(32)) memory = static_cast<Memory>(Below(kMemoryCount));
    return {.offset = int64_t{32} * Below(8),
            .allocation = memory == Memory::GM ? 1U + Below(2) : 0U,
            .memory = memory,
            .type = type};
  }

  Instruction NearlyLegal() {
    Instruction in;
    in.kind = Pick({Kind::kFlag, Kind::kFlag, Kind::kFlag, Kind::kBarrier, Kind::kSlot, Kind::kSlot,
                    Kind::kCounter, Kind::kMutex, Kind::kCopy, Kind::kCopy, Kind::kVector,
                    Kind::kVector, Kind::kScalar, Kind::kScalar, Kind::kCacheFlush, Kind::kAccess,
                    Kind::kCube, Kind::kCube});
    const auto type = OneIn(4) ? static_cast<DataType>(Below(13)) : DataType::kHalf;
    in.op = Below(2);
    switch (in.kind) {
      case Kind::kFlag:
        in.event = Pick({Event::MTE2_V, Event::V_MTE2, Event::V_MTE3, Event::V_S, Event::S_MTE3,
                         Event::MTE3_MTE2, Event::MTE2_S, Event::M_MTE1});
        in.id = Below(2);
        break;
      case Kind::kBarrier:
      case Kind::kMutex:
        in.pipe = APipe();
        break;
      case Kind::kSlot:
        if (OneIn(3)) in.op = Below(7);
        if (in.op > 1 || OneIn(2)) in.operands[0] = AnOperand(Memory::GM, DataType::kInt32);
        if (OneIn(4)) in.operands[1] = AnOperand(Memory::UB, DataType::kInt32);
        in.index = Below(2);
        in.count = in.op > 1 ? Below(3) : 0;
        in.scalar = in.op > 2 ? Below(3) : 0;
        in.flags = OneIn(8) ? kMix : 0;
        break;
      case Kind::kCounter:
        in.op = Below(3);
        in.mode = Pick<uint8_t>({0, 1, 2, 4, kAnyMode});
        in.pipe = APipe();
        in.flags = OneIn(4) ? kMix : 0;
        break;
      case Kind::kCopy:
        FillCopy(in, type);
        break;
      case Kind::kVector:
        FillVector(in, type);
        if (const Row* row = FindRow(in); row != nullptr && !row->has_lanes) FillFromRow(in);
        break;
      case Kind::kCube:
        in.op = Below(std::ssize(Names<CubeOp>()));
        FillFromRow(in);
        break;
      default:
        in.operands[0] = AnOperand(Pick({Memory::GM, Memory::UB}), type);
        in.count = Below(64);
        in.scalar = Below(2);
        if (in.kind == Kind::kAccess) in.pipe = APipe();
        if (OneIn(4)) in.flags = in.kind == Kind::kAccess ? kContinues : kUncached;
    }
    return in;
  }

  void FillCopy(Instruction& in, DataType type) {
    const bool stores = OneIn(2);
    in.op = stores && OneIn(4) ? Below(4) : 0;
    in.operands[0] = AnOperand(stores ? Memory::GM : Memory::UB, type);
    in.operands[1] = AnOperand(stores ? Memory::UB : Memory::GM, type);
    in.count = Pick({32, 64, 8, 2, 0});
    in.repeat = 1 + Below(3);
    for (int i = 0; i < 2; ++i) in.operands[i].stride = int64_t{32} * Below(4);
    if (stores || !OneIn(4)) return;
    in.mode = Below(3);
    in.pad_before = Below(33);
    in.pad_after = Below(33);
  }

  void FillVector(Instruction& in, DataType type) {
    in.op = Below(80);
    const int operands = Pick({2, 3, 2, 3, 1, 4, 0});
    const bool masked = OneIn(2);
    for (int i = 0; i < operands; ++i) {
      in.operands[i] = AnOperand(Memory::UB, OneIn(6) ? static_cast<DataType>(Below(13)) : type);
      in.operands[i].stride = masked ? Below(9) : 0;
      in.operands[i].block_stride = masked ? Below(3) : 0;
    }
    in.mode = OneIn(3) ? Below(8) : 0;
    in.scalar = Below(256);
    in.count = masked ? 0 : Below(256);
    if (!masked) return;
    in.flags = kMasked;
    in.repeat = Below(4);
    in.mask[0] = OneIn(2) ? ~uint64_t{0} : Below(256);
  }

  // Operands as the row wants them, and arguments that are mostly small.
  void FillFromRow(Instruction& in) {
    using enum DataType;
    const Row& row = *FindRow(in);
    const DataType type = Pick({kHalf, kFloat, kInt8, kInt4, kInt32});
    for (int i = 0; i < kMaxOperands; ++i) {
      const OperandRule& rule = row.operands.each[i];
      in.operands[i] = {};
      if (rule.memories.empty() || (rule.optional && OneIn(2))) continue;
      int memory = Below(kMemoryCount);
      while (!rule.memories.Has(static_cast<Memory>(memory))) memory = (memory + 1) % kMemoryCount;
      in.operands[i] =
          AnOperand(static_cast<Memory>(memory),
                    OneIn(3) ? Pick({kFloat, kInt32, kUint32, kUint64, kUint8}) : type);
      in.operands[i].offset *= in.operands[i].memory == Memory::GM ? 1 : 32;
    }
    for (const Field& field : row.fields()) {
      const int64_t value = Pick<int64_t>({field.initial, field.initial, 1, 2, 3, 16, 17, 32});
      SetArgument(in, field, OneIn(24) ? field.largest : std::min(value, field.largest));
    }
  }

  // Puts an arbitrary byte, or a word at the edge of its range, anywhere.
  void Spoil(Instruction& in) {
    auto* bytes = reinterpret_cast<char*>(&in);
    const int at = Below(sizeof in);
    const int64_t edge = Pick<int64_t>({0, -1, -32, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX,
                                        INT64_MAX - 31, INT64_MIN, int64_t{1} << 40});
    if (OneIn(2)) {
      bytes[at] = static_cast<char>(Below(256));
    } else {
      std::memcpy(bytes + at / 8 * 8, &edge, sizeof edge);
    }
  }

  std::span<const uint8_t> bytes_;
};

}  // namespace vnpu::fuzz
