// A family is a group of instructions that walk their operands in the same way. The last column of
// an instruction's row names its family.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/isa/footprint.h"
#include "common/isa/row.h"
#include "server/compute/breach.h"
#include "server/compute/extent.h"
#include "server/compute/kernels.h"
#include "server/compute/layout.h"
#include "server/compute/operands.h"
#include "vnpu/detail/vector_op.h"

namespace vnpu::compute {

inline constexpr int64_t kLargestLocalMemory = 1 << 20;

struct Family;

struct Operation {
  const Family* family = nullptr;
  int sources = 0;  // Tensors; where a formula has one more, it is `scalar`.
  Formula formula = Formula::kFirst;
};

using Footprints = boost::container::small_vector<Footprint, 2>;

// How an instruction without lanes uses one operand.
struct Use {
  Footprints footprints;
  int alignment = 0;  // 0: that of its memory.
  bool read = false;
  bool written = false;
  bool atomic = false;
  bool data_dependent = false;  // The footprints are the most that it can touch.
};

// Works out which bytes an instruction touches: as layouts if it has lanes, and else as footprints.
// Each check returns whether it holds, having set `why` if not.
class Plan {
 public:
  Plan(const Instruction& instruction, const Operation& operation, std::string& why)
      : instruction(instruction), operation(operation), why(why) {}

  template <typename Arguments>
  Arguments arguments() const {
    return ArgumentsOf<Arguments>(instruction);
  }
  VectorOp op() const { return static_cast<VectorOp>(instruction.op); }
  Memory MemoryOf(int operand) const { return instruction.operands[operand].memory; }
  DataType TypeOf(int operand) const { return instruction.operands[operand].type; }
  bool Has(int operand) const { return instruction.operands[operand].memory != Memory::kNone; }

  // The row's operands, types and ranges of arguments. A family's own checks come after this.
  bool CheckRow(const Row& row) const;
  // For an operand that the row leaves optional, but a mode does not.
  bool CheckPresent(int operand, bool wanted) const;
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
  // Each adds to the operand's footprints.
  void Read(int operand, const Footprint& footprint);
  void Write(int operand, const Footprint& footprint);

  // Once the family has planned: refuses more pieces than any memory has room for.
  bool CheckWork() const;
  Extent ExtentOf(int operand) const;
  void Trace(int operand, std::vector<Range>& ranges) const;
  bool touches_nothing() const;

  const Instruction& instruction;
  const Operation& operation;
  std::string& why;
  Sweep sweep;
  std::array<Layout, kMaxOperands> layouts;
  std::array<Use, kMaxOperands> uses;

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

// Define each as `extern const Family`, under the name that its rows give.
struct Family {
  bool (*prepare)(Plan& plan);
  // Not called if the plan touches nothing. Returns the instruction's value.
  uint64_t (*execute)(const Run& run);
  // For the family's data-dependent operand, if it has one.
  void (*trace)(const Plan& plan, const Buffers& buffers, std::vector<Range>& ranges) = nullptr;

  // Fast paths past planning, for common instructions in the count form with a count above 0. Each
  // returns false, having done nothing, for any other; the first also for an illegal one.
  bool (*inspect_counted)(const Instruction& instruction, const Operation& operation,
                          Extents& extents) = nullptr;
  bool (*execute_counted)(const Instruction& instruction, const Operation& operation,
                          const Buffers& buffers) = nullptr;

  // The manual's rules that the row cannot say, for a legal instruction under the check `strict`.
  bool (*check_strictly)(const Instruction& instruction, std::string& why) = nullptr;
  std::optional<Breach> (*check_data)(const Plan& plan, const Buffers& buffers) = nullptr;
};

// The strict rule of most families: the blocks that a repeat writes do not lie on each other.
bool CheckBlocksAreApart(const Instruction& instruction, std::string& why);

// For the fast paths: the first `used` operands are legal and of whole bytes, the others absent.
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

}  // namespace vnpu::compute
