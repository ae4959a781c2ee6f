#include "common/isa/describe.h"

#include <fmt/core.h>

#include "common/isa/names.h"

namespace vnpu {
namespace {

std::string DescribeSlot(const Instruction& in) {
  const std::string_view mix = in.Has(kMix) ? " mix" : "";
  switch (static_cast<SlotOp>(in.op)) {
    case SlotOp::kIBSet:
      return fmt::format("IBSet (blockIdx {}, eventID {}){}", in.index, in.id, mix);
    case SlotOp::kIBWait:
      return fmt::format("IBWait (blockIdx {}, eventID {}){}", in.index, in.id, mix);
    case SlotOp::kSyncAll:
      return fmt::format("soft SyncAll{}", mix);
    case SlotOp::kStore:
    case SlotOp::kAdd:
      return "a signal through GM";
    default:
      return "a wait through GM";
  }
}

std::string DescribeCounter(const Instruction& in) {
  switch (static_cast<CounterOp>(in.op)) {
    case CounterOp::kSet:
      return fmt::format("CrossCoreSetFlag {} {} {}", in.mode, Name(in.pipe), in.id);
    case CounterOp::kWait:
      return fmt::format("CrossCoreWaitFlag {}", in.id);
    default:
      return in.Has(kMix) ? "SyncAll mix" : "SyncAll";
  }
}

}  // namespace

std::string Describe(const Instruction& instruction) {
  const Instruction& in = instruction;
  const bool sets = in.op == static_cast<uint8_t>(SyncOp::kSet);
  switch (in.kind) {
    case Kind::kFlag:
      return fmt::format("{} {} {}", sets ? "SetFlag" : "WaitFlag", Name(in.event), in.id);
    case Kind::kBarrier:
      if (in.Is(Kind::kBarrier, BarrierOp::kScalarFence)) return "DataSyncBarrier";
      return fmt::format("PipeBarrier {}", Name(in.pipe));
    case Kind::kSlot:
      return DescribeSlot(in);
    case Kind::kCounter:
      return DescribeCounter(in);
    case Kind::kMutex:
      return fmt::format("{} {} {}", sets ? "Unlock" : "Lock", Name(in.pipe), in.id);
    case Kind::kCopy:
      return "DataCopy";
    case Kind::kVector:
      return std::string(Name(static_cast<VectorOp>(in.op)));
    case Kind::kScalar:
      return in.Is(Kind::kScalar, AccessOp::kRead) ? "GetValue" : "SetValue";
    case Kind::kCacheFlush:
      return "DataCacheCleanAndInvalid";
    case Kind::kAccess:
      return "Access";
    case Kind::kFault:
      return "Fault";
  }
  return "?";
}

}  // namespace vnpu
