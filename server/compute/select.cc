// Comparisons, which give a bit for each lane, selections by such bits, and the registers.

#include <cstring>
#include <functional>
#include <type_traits>

#include "server/compute/elements.h"
#include "server/compute/family.h"

namespace vnpu::compute {
namespace {

constexpr int kRegisterBytes = sizeof(Registers::compare);

// The register has a bit for each of 128 lanes.
bool CheckFitsRegister(const Plan& plan) {
  return plan.sweep.width <= 8 * kRegisterBytes ||
         Refuse(plan.why, "the compare register is too small for 8-bit types");
}

bool PrepareComparison(Plan& plan) {
  const bool binary = plan.operation.sources == 2;
  if ((binary && !plan.CheckSameType(2, 1)) || !plan.CheckMode(Comparison::kNE) ||
      !plan.ChooseLanes(plan.TypeOf(1))) {
    return false;
  }
  for (int i = 1; i <= plan.operation.sources; ++i) plan.Read(i, plan.Strided(i));
  if (!plan.Has(0)) return CheckFitsRegister(plan);
  plan.Write(0, Layout::Packed(plan.sweep, 1));
  return true;
}

template <typename T, typename Holds>
Stage CompareEach(const T* a, const T* b, int lanes, Holds holds) {
  Stage bits;
  for (int lane = 0; lane < lanes; lane += 8) {
    int byte = 0;
    for (int bit = 0; bit < 8; ++bit) byte |= int{holds(a[lane + bit], b[lane + bit])} << bit;
    bits.bytes[lane / 8] = static_cast<std::byte>(byte);
  }
  return bits;
}

// T is double, or the type itself where a double cannot hold it.
template <typename T>
Stage CompareRepeat(const Plan& plan, const Stage (&sources)[2]) {
  T values[2][kMaxLanes];
  for (int i = 0; i < 2; ++i) {
    if constexpr (std::is_same_v<T, double>) {
      Widen(sources[i].bytes, plan.TypeOf(1), plan.sweep.width, values[i]);
    } else {
      std::memcpy(values[i], sources[i].bytes, kRepeatBytes);
    }
  }
  const auto by = [&](auto holds) {
    return CompareEach(values[0], values[1], plan.sweep.width, holds);
  };
  switch (static_cast<Comparison>(plan.instruction.mode)) {
    case Comparison::kLT:
      return by(std::less<T>());
    case Comparison::kGT:
      return by(std::greater<T>());
    case Comparison::kEQ:
      return by(std::equal_to<T>());
    case Comparison::kLE:
      return by(std::less_equal<T>());
    case Comparison::kGE:
      return by(std::greater_equal<T>());
    default:
      return by(std::not_equal_to<T>());
  }
}

uint64_t ExecuteComparison(const Run& run) {
  const Plan& plan = run.plan;
  auto* compare = CompareRepeat<double>;
  if (plan.TypeOf(1) == DataType::kInt64) compare = CompareRepeat<int64_t>;
  if (plan.TypeOf(1) == DataType::kUint64) compare = CompareRepeat<uint64_t>;
  Stage sources[2] = {{}, Stage::Filled(plan.instruction.scalar, plan.TypeOf(1))};
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    for (int i = 0; i < plan.operation.sources; ++i) run.Load(i + 1, repeat, sources[i]);
    const Stage bits = compare(plan, sources);
    if (plan.Has(0)) {
      run.Store(bits, repeat);
    } else {
      uint64_t(&words)[2] = run.registers.compare;
      words[0] = words[1] = 0;
      plan.sweep.LanesOf(repeat).ForEach(
          [&](int lane) { words[lane / 64] |= uint64_t{bits.Bit(lane)} << lane % 64; });
    }
  }
  return 0;
}

bool CheckComparisonStrictly(const Instruction& instruction, std::string& why) {
  if (instruction.operands[1].type != DataType::kInt32) return true;
  if (instruction.operands[0].memory == Memory::kNone) {
    return Refuse(why, "this chip cannot compare int32 into the register");
  }
  return static_cast<Comparison>(instruction.mode) == Comparison::kEQ ||
         Refuse(why, "this chip compares int32 only with CMPMODE::EQ");
}

bool PrepareSelection(Plan& plan) {
  if (!plan.CheckMode(Selection::kRegisterScalar)) return false;
  const auto selection = static_cast<Selection>(plan.instruction.mode);
  const bool same_bits = selection == Selection::kSameBits;
  const bool binary = same_bits || selection == Selection::kTensor;
  if ((!same_bits && !plan.CheckPresent(1, true)) || !plan.CheckPresent(3, binary) ||
      !plan.CheckSameType(2, 0) || (binary && !plan.CheckSameType(3, 0)) ||
      !plan.ChooseLanes(plan.TypeOf(0))) {
    return false;
  }
  plan.Write(0, plan.Strided(0));
  plan.Read(2, plan.Strided(2));
  if (binary) plan.Read(3, plan.Strided(3));
  if (!plan.Has(1)) return CheckFitsRegister(plan);
  plan.Read(1, Layout::Packed(plan.sweep, 1));
  if (same_bits) plan.layouts[1].repeat_step = 0;
  return true;
}

template <typename T>
void Blend(const Stage& bits, const Stage& other, Stage& chosen) {
  for (int lane = 0; lane < kRepeatBytes / int{sizeof(T)}; ++lane) {
    const Stage& from = bits.Bit(lane) ? chosen : other;
    std::memmove(chosen.bytes + lane * sizeof(T), from.bytes + lane * sizeof(T), sizeof(T));
  }
}

uint64_t ExecuteSelection(const Run& run) {
  const Plan& plan = run.plan;
  const int size = SizeOf(plan.TypeOf(0));
  auto* blend = size == 1 ? Blend<uint8_t> : Blend<uint16_t>;
  if (size > 2) blend = size == 4 ? Blend<uint32_t> : Blend<uint64_t>;
  const bool from_register =
      static_cast<Selection>(plan.instruction.mode) == Selection::kRegisterScalar;
  Stage other = Stage::Filled(from_register ? run.registers.compare[0] : plan.instruction.scalar,
                              plan.TypeOf(0));
  Stage chosen;
  Stage bits;
  std::memcpy(bits.bytes, run.registers.compare, kRegisterBytes);
  for (int64_t repeat = 0; repeat < plan.sweep.repeats; ++repeat) {
    if (plan.Has(1)) run.Load(1, repeat, bits);
    run.Load(2, repeat, chosen);
    if (plan.Has(3)) run.Load(3, repeat, other);
    blend(bits, other, chosen);
    run.Store(chosen, repeat);
  }
  return 0;
}

bool PrepareRegisterAccess(Plan& plan) {
  Layout layout = Layout::Bytes(kRegisterBytes);
  layout.alignment = kRegisterBytes;
  plan.sweep = layout.sweep;
  if (plan.Has(0)) plan.Write(0, layout);
  if (plan.Has(1)) plan.Read(1, layout);
  return plan.op() != VectorOp::kReadRegister || plan.CheckMode(VectorRegister::kMerged);
}

uint64_t ExecuteRegisterAccess(const Run& run) {
  Registers& registers = run.registers;
  if (run.plan.op() == VectorOp::kReadRegister) {
    const uint64_t values[] = {registers.compare[0], registers.compare[1],    registers.sum,
                               registers.extreme,    registers.extreme_index, registers.merged};
    return values[run.plan.instruction.mode];
  }
  if (run.plan.op() == VectorOp::kGetCmpMask) {
    std::memcpy(run.AddressOf(0), registers.compare, kRegisterBytes);
  } else {
    std::memcpy(registers.compare, run.AddressOf(1), kRegisterBytes);
  }
  return 0;
}

}  // namespace

extern const Family kComparison = {.prepare = PrepareComparison,
                                   .execute = ExecuteComparison,
                                   .check_strictly = CheckComparisonStrictly};
extern const Family kSelection = {.prepare = PrepareSelection,
                                  .execute = ExecuteSelection,
                                  .check_strictly = CheckBlocksAreApart};
extern const Family kRegisterAccess = {PrepareRegisterAccess, ExecuteRegisterAccess};

}  // namespace vnpu::compute
