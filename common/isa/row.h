// What a row of vnpu/detail/instructions.def holds, and the terms that it is written in.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "common/base/enum_set.h"
#include "common/isa/arguments.h"
#include "common/isa/chip.h"
#include "vnpu/detail/instruction.h"

namespace vnpu {

using TypeSet = EnumSet<DataType>;

struct OperandRule {
  EnumSet<Memory> memories;  // Empty: it must be absent.
  bool optional = true;
};

// How the manual lets a destination lie on a source. Only the check `strict` enforces it.
enum class Sharing : uint8_t {
  kAny,
  // No repeat reads what an earlier one wrote, and within a repeat, operands of one shape either
  // coincide or are apart.
  kInPlace,
  // Likewise, but the second source may carry a running result if it or the destination stands
  // still.
  kAccumulating,
  kNone,
};

struct OperandRules {
  std::array<OperandRule, kMaxOperands> each = {};
  int count = 0;
  bool apart = false;  // What it writes may not overlap another operand.
  Sharing sharing = Sharing::kAny;
};

// The types that one operand may have. The others' follow from it, as the family says.
struct TypeRule {
  int operand = -1;  // Negative: types do not matter.
  TypeSet on_a2;     // And on the A3.
  TypeSet elsewhere;
  TypeSet documented = on_a2;  // Those that the manual gives the A2, for the check `strict`.

  // Empty if vnpu does not have the instruction for that chip.
  TypeSet On(const Chip& chip) const { return chip.is_a2_or_a3() ? on_a2 : elsewhere; }
};

// The op of a row whose kind uses that field for something else.
inline constexpr int kAnyOp = -1;

struct Row {
  Kind kind;
  int op;
  std::string_view name;
  int level;

  // The rest is for instructions that compute. The pipe is kNone for an impossible path.
  Pipe (*pipe)(const Chip& chip, const Instruction& instruction) = nullptr;
  OperandRules operands = {};
  TypeRule types = {};
  std::span<const Field> (*fields)() = FieldsOf<NoArguments>;
  bool has_lanes = false;
  std::string_view script = {};

  bool computes() const { return pipe != nullptr; }
};

namespace row_terms {

using enum DataType;
using enum Memory;

inline Pipe OnV(const Chip& /*chip*/, const Instruction& /*instruction*/) { return Pipe::V; }
inline Pipe OnM(const Chip& /*chip*/, const Instruction& /*instruction*/) { return Pipe::M; }
inline Pipe OnFix(const Chip& /*chip*/, const Instruction& /*instruction*/) { return Pipe::FIX; }
// The pipe that copies from the second operand's memory to the first's.
inline Pipe OnPath(const Chip& chip, const Instruction& instruction) {
  return chip.CopyPipe(instruction.operands[0].memory, instruction.operands[1].memory);
}
// The pipe that usually loads the first operand's memory.
inline Pipe OnFillPath(const Chip& /*chip*/, const Instruction& instruction) {
  return instruction.operands[0].memory == L1 ? Pipe::MTE2 : Pipe::MTE1;
}

template <typename... Memories>
constexpr OperandRule In(Memories... memories) {
  return {{memories...}, false};
}
template <typename... Memories>
constexpr OperandRule Maybe(Memories... memories) {
  return {{memories...}, true};
}
inline constexpr OperandRule kAbsent = {};

// The destination comes first.
template <typename... Rules>
constexpr OperandRules Takes(Rules... rules) {
  return {{rules...}, sizeof...(rules)};
}
constexpr OperandRules Apart(OperandRules rules) {
  rules.apart = true;
  return rules;
}
constexpr OperandRules Shared(OperandRules rules, Sharing sharing = Sharing::kInPlace) {
  rules.sharing = sharing;
  return rules;
}
inline constexpr OperandRules kNullary = Takes(In(UB));
inline constexpr OperandRules kUnary = Takes(In(UB), In(UB));
inline constexpr OperandRules kBinary = Takes(In(UB), In(UB), In(UB));
inline constexpr OperandRules kMap1 = Shared(kUnary);
inline constexpr OperandRules kMap2 = Shared(kBinary);
inline constexpr OperandRules kFold = Shared(kBinary, Sharing::kAccumulating);

template <typename... Types>
constexpr TypeSet Of(Types... types) {
  return {types...};
}
inline constexpr TypeSet k8Bits = Of(kInt8, kUint8);
inline constexpr TypeSet k16Bits = Of(kInt16, kUint16, kHalf, kBfloat16);
inline constexpr TypeSet k32Bits = Of(kInt32, kUint32, kFloat);
inline constexpr TypeSet kUpTo32Bits = Of(kInt4) | k8Bits | k16Bits | k32Bits;
inline constexpr TypeSet kHalfOrFloat = Of(kHalf, kFloat);
inline constexpr TypeSet kFloats = Of(kHalf, kBfloat16, kFloat);
inline constexpr TypeSet kIntegers = k8Bits | Of(kInt16, kUint16, kInt32, kUint32, kInt64, kUint64);
inline constexpr TypeSet kNumbers = kFloats | kIntegers;
inline constexpr TypeSet kArithmetic = kHalfOrFloat | Of(kInt16, kInt32);
inline constexpr TypeSet kBitwise = Of(kInt16, kUint16);
inline constexpr TypeSet kShifted = kBitwise | Of(kInt32, kUint32);
inline constexpr TypeSet kMoved = k16Bits | k32Bits;

constexpr TypeRule Anywhere(TypeSet types, int operand = 0) { return {operand, types, types}; }
constexpr TypeRule OnA2(TypeSet types, int operand = 0) { return {operand, types, {}}; }
// vnpu computes `types` on every chip, which is more than the A2 has.
constexpr TypeRule A2Has(TypeSet documented, TypeSet types = kNumbers, int operand = 0) {
  return {operand, types, types, documented};
}
inline constexpr TypeRule kUntyped = {};

}  // namespace row_terms
}  // namespace vnpu
