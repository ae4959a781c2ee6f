#include "common/isa/describe.h"

#include <fmt/core.h>

#include "common/isa/library/functions.h"
#include "common/isa/names.h"
#include "common/isa/table.h"
#include "common/isa/views.h"

namespace vnpu {
namespace {

std::string DetailsOf(SlotView slot) {
  const std::string_view mix = slot.mix() ? " mix" : "";
  if (slot.is_ib()) {
    return fmt::format(" (blockIdx {}, eventID {}){}", slot.block_idx(), slot.event_id(), mix);
  }
  return std::string(slot.op() == SlotOp::kSyncAll ? mix : "");
}

std::string DetailsOf(CounterView counter) {
  switch (counter.op()) {
    case CounterOp::kSet:
      return fmt::format(" {} {} {}", counter.mode(), Name(counter.pipe()), counter.flag_id());
    case CounterOp::kWait:
      return fmt::format(" {}", counter.flag_id());
    default:
      return counter.mix() ? " mix" : "";
  }
}

// What tells one synchronising instruction from another of its name.
std::string DetailsOf(const Instruction& in) {
  switch (in.kind) {
    case Kind::kFlag:
      return fmt::format(" {} {}", Name(FlagView(in).event()), FlagView(in).event_id());
    case Kind::kBarrier:
      if (BarrierView(in).is_scalar_fence()) return "";
      return fmt::format(" {}", Name(BarrierView(in).pipe()));
    case Kind::kSlot:
      return DetailsOf(SlotView(in));
    case Kind::kCounter:
      return DetailsOf(CounterView(in));
    case Kind::kMutex:
      return fmt::format(" {} {}", Name(MutexView(in).pipe()), MutexView(in).mutex_id());
    default:
      return "";
  }
}

}  // namespace

std::string Describe(const Instruction& instruction) {
  if (instruction.Is(Kind::kVector, kLibraryOp)) {
    const auto* function =
        library::FindFunction(ArgumentsOf<LibraryArguments>(instruction).function);
    if (function != nullptr) return std::string(function->name);
  }
  const Row* row = FindRow(instruction);
  return row == nullptr ? "?" : std::string(row->name) + DetailsOf(instruction);
}

std::string DescribeArguments(const Instruction& instruction) {
  const Row* row = FindRow(instruction);
  std::string text;
  for (const Field& field : row != nullptr ? row->fields() : std::span<const Field>()) {
    const int64_t value = GetArgument(instruction, field.first_bit, field.bits());
    if (value == field.initial) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", field.name, value);
  }
  return text;
}

}  // namespace vnpu
