// A family is a group of vector operations that walk their operands in the same way.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/isa/chip.h"
#include "server/compute/compute.h"
#include "server/compute/kernels.h"
#include "server/compute/layout.h"
#include "server/compute/operands.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::compute {

struct Family;

struct Operation {
  VectorOp op;
  const Family* family;
  int sources = 1;  // Tensors; where a formula has one more, it is `scalar`.
  Formula formula = Formula::kFirst;
};

// Works out an instruction's layouts. Each check returns whether it holds, having set `why` if not.
class Plan {
 public:
  Plan(const Instruction& instruction, const Operation& operation, std::string& why)
      : instruction(instruction), operation(operation), why(why) {}

  DataType TypeOf(int operand) const { return instruction.operands[operand].type; }
  bool Has(int operand) const { return instruction.operands[operand].memory != Memory::kNone; }

  // These operands, and no others, are present.
  bool CheckOperands(EnumSet<int> required, EnumSet<int> optional = {}) const;
  bool CheckType(int operand, EnumSet<DataType> allowed) const;
  bool CheckSameType(int operand, int model) const;
  template <typename Mode>
  bool CheckMode(Mode last) const {
    return instruction.mode <= static_cast<int>(last) ||
           Refuse(why, "mode is {}; it must be from 0 to {}", instruction.mode,
                  static_cast<int>(last));
  }
  // Sets `sweep` from the count, or from the mask and repeat, for elements of `type`.
  bool ChooseLanes(DataType type);
  // Sets `sweep` to `repeat` whole repeats, or if there is a count, to `repeat` rows of it.
  bool ChooseRows(DataType type);
  bool ChooseWholeRepeats(int width);

  // An operand that follows `sweep`: with its own strides, except in the count form.
  Layout Strided(int operand) const;
  void Read(int operand, const Layout& layout);
  void Write(int operand, const Layout& layout);

  const Instruction& instruction;
  const Operation& operation;
  std::string& why;
  Sweep sweep;
  std::array<Layout, kMaxOperands> layouts;

 private:
  bool strided_ = true;
  bool in_rows_ = false;
};

// A legal instruction, with what it acts on.
struct Run {
  const Plan& plan;
  const Buffers& buffers;
  Registers& registers;

  std::byte* AddressOf(int operand) const {
    return compute::AddressOf(plan.instruction, buffers, operand);
  }
  void Load(int operand, int64_t repeat, Stage& stage) const {
    plan.layouts[operand].Load(AddressOf(operand), repeat, stage);
  }
  void Store(const Stage& stage, int64_t repeat, int operand = 0) const {
    plan.layouts[operand].Store(stage, repeat, AddressOf(operand));
  }
};

struct Family {
  bool (*prepare)(Plan& plan);
  // Not called if the sweep is empty. Returns the instruction's value.
  uint64_t (*execute)(const Run& run);
  // For the family's data-dependent operand, if it has one.
  void (*trace)(const Plan& plan, const Buffers& buffers, std::vector<Range>& ranges) = nullptr;

  // Short cuts past planning, for common instructions in the count form with a count above 0. Each
  // returns false, having done nothing, for any other; the first also for an illegal one.
  bool (*inspect_counted)(const Instruction& instruction, const Operation& operation,
                          Extents& extents) = nullptr;
  bool (*execute_counted)(const Instruction& instruction, const Operation& operation,
                          const Buffers& buffers) = nullptr;
};

// For the short cuts: the first `used` operands are legal and of whole bytes, the others absent.
inline bool HasPlainOperands(const Instruction& instruction, int used) {
  for (int i = 0; i < kMaxOperands; ++i) {
    const Operand& operand = instruction.operands[i];
    if (operand.memory != (i < used ? Memory::UB : Memory::kNone)) return false;
    if (i < used && (operand.type > DataType::kFloat || operand.stride >> 16 != 0)) return false;
  }
  return true;
}

// The destination is written, and the others are read.
inline void SetCountedExtents(const Instruction& instruction, int used, Extents& extents) {
  for (int i = 0; i < used; ++i) {
    const Operand& operand = instruction.operands[i];
    Extent& extent = extents[i];
    extent.begin = SafeOffset(operand);
    extent.end = extent.begin + instruction.count * SizeOf(operand.type);
    extent.alignment = kBlockBytes;
    (i == 0 ? extent.written : extent.read) = true;
  }
}

// Every type whose elements are whole bytes and that the vector unit computes with.
inline constexpr EnumSet<DataType> kNumberTypes = {
    DataType::kUint8,  DataType::kInt8,     DataType::kUint16, DataType::kInt16,
    DataType::kUint32, DataType::kInt32,    DataType::kUint64, DataType::kInt64,
    DataType::kHalf,   DataType::kBfloat16, DataType::kFloat};

extern const Family kElementwise;     // elementwise.cc
extern const Family kConversion;      // convert.cc
extern const Family kFullReduction;   // reduce.cc
extern const Family kGroupReduction;  // reduce.cc
extern const Family kComparison;      // select.cc
extern const Family kSelection;       // select.cc
extern const Family kRegisterAccess;  // select.cc
extern const Family kIndices;         // rearrange.cc
extern const Family kBlockFill;       // rearrange.cc
extern const Family kTransposition;   // rearrange.cc
extern const Family kOffsetGather;    // gather.cc
extern const Family kPatternGather;   // gather.cc

}  // namespace vnpu::compute
