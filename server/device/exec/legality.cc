#include "server/device/exec/legality.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/describe.h"
#include "common/isa/names.h"
#include "server/device/exec/slots.h"

namespace vnpu::device {
namespace {

constexpr int kUserMutexes = 28;
// Far beyond any memory, and small enough that sums of such numbers cannot overflow.
constexpr int64_t kAbsurd = int64_t{1} << 56;

// One judgement. Each check returns whether it passed, and otherwise leaves the fault.
class Judge {
 public:
  Judge(Machine& machine, Core& core, Pipe client_pipe, Work& work)
      : machine_(machine), core_(core), client_pipe_(client_pipe), work_(work) {}

  std::optional<Fault> Run() {
    Check();
    return std::move(fault_);
  }

 private:
  bool Check() {
    if ((in_.flags & ~kKnownFlags) != 0) return Illegal("flags {:#x} are unknown", in_.flags);
    switch (in_.kind) {
      case Kind::kFlag:
        return OpUpTo(SyncOp::kWait) && CheckFlag();
      case Kind::kBarrier:
        return OpUpTo(BarrierOp::kScalarFence) && CheckBarrier();
      case Kind::kSlot:
        return OpUpTo(SlotOp::kAwaitAtLeast) && CheckSlot();
      case Kind::kCounter:
        return OpUpTo(CounterOp::kSyncAll) && CheckCounter();
      case Kind::kMutex:
        return OpUpTo(SyncOp::kWait) && CheckMutex();
      case Kind::kCopy:
        return CheckCopy();
      case Kind::kVector:
        return RunsOn(Pipe::V) && CheckComputed();
      case Kind::kScalar:
        return OpUpTo(AccessOp::kWrite) && RunsOn(Pipe::S) && CheckScalar();
      case Kind::kCacheFlush:
        return RunsOn(Pipe::S) && CheckFlush();
      case Kind::kAccess:
        return OpUpTo(AccessOp::kWrite) && RunsOn(in_.pipe) && CheckAccess();
      case Kind::kFault:
        return CheckFault();
    }
    return Illegal("kind {} is no kind of instruction", static_cast<int>(in_.kind));
  }

  [[gnu::noinline, gnu::cold]] bool Fail(FindingKind kind, fmt::string_view format,
                                         fmt::format_args arguments) {
    fault_ = {kind, Describe(in_) + ": " + fmt::vformat(format, arguments)};
    return false;
  }
  template <typename... Arguments>
  bool Fail(FindingKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return Fail(kind, fmt::string_view(format),
                fmt::format_args(fmt::make_format_args(arguments...)));
  }
  template <typename... Arguments>
  bool Illegal(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return Fail(FindingKind::kIllegalInstruction, format, std::forward<Arguments>(arguments)...);
  }

  std::string CoreName() const { return machine_.topology.NameOf(core_.number); }
  bool ByLibrary() const { return machine_.sites[work_.stamp.site].library; }
  Pipe IssuersPipe() const { return client_pipe_ == Pipe::kNone ? Pipe::S : client_pipe_; }

  template <typename Op>
  bool OpUpTo(Op last) {
    return in_.op <= static_cast<uint8_t>(last) || Illegal("op {} is unknown", in_.op);
  }
  bool ChipHas(Feature feature) {
    return chip_.Has(feature) || Illegal("chip {} does not have this call", chip_.name);
  }
  bool CoreHas(Pipe pipe, std::string_view field) {
    return core_.has.Has(pipe) || Illegal("{} names {}, but the pipes of {} on chip {} are {}",
                                          field, pipe == Pipe::kNone ? "no pipe" : Name(pipe),
                                          CoreName(), chip_.name, NamesIn(core_.has));
  }
  bool RunsOn(Pipe pipe) {
    if (!CoreHas(pipe, "it")) return false;
    work_.stamp.lane = pipe;
    return client_pipe_ == Pipe::kNone || client_pipe_ == pipe ||
           Illegal("it runs on pipe {}, but this client drives only {}", Name(pipe),
                   Name(client_pipe_));
  }
  bool NeedsIssuer() {
    return client_pipe_ == Pipe::kNone ||
           Illegal("only a core client can issue it, and this one drives pipe {}",
                   Name(client_pipe_));
  }
  bool Below(std::string_view field, int64_t value, int64_t end) {
    return (value >= 0 && value < end) ||
           Illegal("{} is {}; it must be 0 to {} here", field, value, end - 1);
  }
  bool AllBlocksFit() {
    return !machine_.config.oversubscribed() ||
           Fail(FindingKind::kOversubscribed,
                "cores synchronise, but only {} of the launch's {} blocks run at once, so the "
                "hardware would hang",
                machine_.config.resident_blocks, machine_.topology.blocks());
  }

  bool CheckFlag() {
    const Pipe source = SourceOf(in_.event);
    const Pipe destination = DestinationOf(in_.event);
    if (!IsEvent(in_.event)) return Illegal("event must be one of {}", AllNames<Event>());
    return (chip_.Has(Feature::kSetFlag) || ByLibrary() || ChipHas(Feature::kSetFlag)) &&
           CoreHas(source, "event") && CoreHas(destination, "event") &&
           Below("event_id", in_.id, chip_.event_ids) &&
           RunsOn(in_.Is(Kind::kFlag, SyncOp::kSet) ? source : destination);
  }

  bool CheckBarrier() {
    if (in_.Is(Kind::kBarrier, BarrierOp::kScalarFence)) return RunsOn(Pipe::S);
    if (!ByLibrary() && !ChipHas(Feature::kPipeBarrier)) return false;
    if (in_.pipe == Pipe::ALL) return NeedsIssuer() && RunsOn(Pipe::S);
    if (in_.pipe == Pipe::S) return Illegal("pipe S orders itself and has no barrier");
    return RunsOn(in_.pipe);
  }

  bool CheckSlot() {
    const auto op = static_cast<SlotOp>(in_.op);
    if (!ChipHas(op == SlotOp::kSyncAll ? Feature::kSoftSyncAll : Feature::kSlots)) return false;
    if (core_.kind == CoreKind::kAic)
      return Illegal("{} is a cube core, which has no UB", CoreName());
    if (!RunsOn(IssuersPipe())) return false;

    const bool own = in_.operands[0].memory == Memory::kNone;
    int64_t first = in_.index;
    int64_t count = in_.count;
    if (op == SlotOp::kIBSet || op == SlotOp::kIBWait) {
      const int64_t row = machine_.topology.blocks() * (in_.Has(kMix) && chip_.split() ? 2 : 1);
      if (!Below("block_idx", in_.index, row)) return false;
      if (!Below("event_id", in_.id, own ? kOwnWorkspaceEvents : INT32_MAX)) return false;
      first = row * in_.id + in_.index;
      count = 1;
    } else if (op == SlotOp::kSyncAll) {
      if (!NeedsIssuer() || !Below("used_cores", count, machine_.topology.cores() + 1))
        return false;
      first = 0;
      count = std::max(Participants(machine_, in_), OwnSlot(machine_, core_, in_) + 1);
    } else if (!Below("index", first, INT32_MAX) || !Below("count", count, 1 << 16)) {
      return false;
    }
    return AllBlocksFit() && CheckWorkspace({first * kSlotBytes, (first + count) * kSlotBytes}) &&
           CheckUbWorkspace();
  }

  bool CheckWorkspace(Range slots) {
    const Operand& workspace = in_.operands[0];
    if (workspace.memory == Memory::kNone) {
      work_.regions[0] = &machine_.OwnWorkspace();
    } else if (workspace.memory != Memory::GM) {
      return Illegal("workspace must be in GM");
    } else if (!Resolve(0)) {
      return false;
    }
    const int64_t start = std::clamp(workspace.offset, -kAbsurd, kAbsurd);
    const int64_t size = work_.regions[0]->size();
    const int64_t end = workspace.limit > 0 ? std::min(workspace.limit, size) : size;
    work_.extents[0] = {.begin = start + slots.begin, .end = start + slots.end};
    if (start >= 0 && work_.extents[0].end <= end) return true;
    return Fail(FindingKind::kOutOfBounds,
                "it needs bytes [{}:{}) of its workspace, but the workspace is {}", slots.begin,
                slots.end, work_.regions[0]->Describe({start, end}));
  }

  bool CheckUbWorkspace() {
    const Operand& ub = in_.operands[1];
    if (ub.memory == Memory::kNone) return true;
    if (ub.memory != Memory::UB) return Illegal("ub_workspace must be in UB");
    if (!Span(1, kSlotBytes, AccessOp::kWrite, AlignmentOf(Memory::UB))) return false;
    return ub.limit <= 0 || ub.offset + kSlotBytes <= ub.limit ||
           Fail(FindingKind::kOutOfBounds, "ub_workspace must have {} bytes", kSlotBytes);
  }

  bool CheckCounter() {
    if (in_.Is(Kind::kCounter, CounterOp::kSyncAll)) {
      return ChipHas(Feature::kHardSyncAll) && NeedsIssuer() && RunsOn(Pipe::S) && AllBlocksFit();
    }
    const bool sets = in_.Is(Kind::kCounter, CounterOp::kSet);
    if (!ChipHas(Feature::kCrossCoreFlags)) return false;
    if ((sets || in_.mode != kAnyMode) && !CheckMode(sets)) return false;
    const bool has_mode_4 = chip_.Has(Feature::kCrossCoreMode4);
    const bool two_banks = core_.kind == CoreKind::kAic && has_mode_4 && in_.mode >= 4 &&
                           machine_.topology.vectors_per_block() == 2;
    if (!Below("id", in_.id, two_banks ? 2 * kCounterIds : kCounterIds)) return false;
    if (sets) {
      if (in_.pipe == Pipe::S && in_.mode != 4) return Illegal("pipe cannot be S in this mode");
      return RunsOn(in_.pipe) && AllBlocksFit();
    }
    const bool names_pipe = has_mode_4 && in_.pipe != Pipe::kNone && in_.pipe != Pipe::S;
    if (!RunsOn(names_pipe ? in_.pipe : IssuersPipe())) return false;
    if (work_.stamp.lane == Pipe::S) work_.stamp.lane = check::kIssuerLane;
    return AllBlocksFit();
  }

  bool CheckMode(bool sets) {
    const bool has_mode_4 = chip_.Has(Feature::kCrossCoreMode4);
    const Topology& topology = machine_.topology;
    if (in_.mode > 2 && !(in_.mode == 4 && has_mode_4)) {
      return Illegal("mode is {}; chip {} has modes 0, 1{}", in_.mode, chip_.name,
                     has_mode_4 ? ", 2 and 4" : " and 2");
    }
    if (in_.mode == 4 && topology.vectors_per_block() != 2) {
      return Illegal("mode 4 needs a mix1:2 launch");
    }
    if (sets && in_.mode == 2 && topology.cores_per_block() == 1) {
      return Illegal("mode 2 needs a mix launch");
    }
    return !sets || in_.mode != 1 || core_.kind == CoreKind::kAiv ||
           Illegal("mode 1 joins vector cores, and {} is a cube core", CoreName());
  }

  bool CheckMutex() {
    if (!ChipHas(Feature::kMutex) || !NeedsIssuer() || !RunsOn(in_.pipe)) return false;
    if (!Below("id", in_.id, ByLibrary() ? kMutexes : kUserMutexes)) return false;
    const std::optional<Stamp>& lock = core_.mutexes[in_.id].locked_by;
    if (in_.Is(Kind::kMutex, SyncOp::kWait)) {
      return !lock || Illegal("this id is still locked{}, and locks cannot nest",
                              machine_.sites.At(lock->site, work_.stamp.site));
    }
    if (!lock) return Illegal("this id is not locked");
    return lock->lane == in_.pipe ||
           Illegal("this id was locked on {}{}; a pair must name one pipe", Name(lock->lane),
                   machine_.sites.At(lock->site, work_.stamp.site));
  }

  bool CheckCopy() {
    const Operand& to = in_.operands[0];
    const Pipe pipe = chip_.CopyPipe(to.memory, in_.operands[1].memory);
    if (pipe == Pipe::kNone) {
      return Illegal("nothing copies from {} to {}", Name(in_.operands[1].memory), Name(to.memory));
    }
    if (!in_.Is(Kind::kCopy, Atomic::kNone)) {
      if (to.memory != Memory::GM) return Illegal("only a copy into GM can be atomic");
      if (!chip_.atomic_types.Has(to.type)) {
        return Illegal("type is {}; the atomic types of chip {} are {}", Name(to.type), chip_.name,
                       NamesIn(chip_.atomic_types));
      }
    }
    return RunsOn(pipe) && Resolve(0) && Resolve(1) && CheckComputed();
  }

  bool CheckComputed() {
    if (std::string why; !compute::Inspect(in_, work_.extents, why)) return Illegal("{}", why);
#pragma GCC unroll kMaxOperands
    for (int i = 0; i < kMaxOperands; ++i) {
      const compute::Extent& extent = work_.extents[i];
      if (extent.begin >= extent.end && !extent.data_dependent) continue;
      if (!Resolve(i) || !Fits(i)) return false;
    }
    return true;
  }

  bool CheckScalar() {
    const Operand& element = in_.operands[0];
    const int size = SizeOf(element.type);
    return Span(0, size, static_cast<AccessOp>(in_.op), element.memory == Memory::GM ? 1 : size);
  }

  bool CheckFlush() {
    const Memory memory = in_.operands[0].memory;
    if (memory == Memory::kNone) return true;
    if (memory != Memory::GM) return Illegal("only GM is cached");
    return Resolve(0);
  }

  bool CheckAccess() {
    if (in_.operands[0].memory == Memory::kNone) return true;
    return Below("bytes", in_.count, kAbsurd) &&
           Span(0, in_.count, static_cast<AccessOp>(in_.op), 1);
  }

  bool CheckFault() {
    using enum FindingKind;
    const auto kind = static_cast<FindingKind>(in_.op);
    const bool clients_own = kind == kQueueMisuse || kind == kIllegalInstruction ||
                             kind == kOutOfBounds || kind == kMisaligned;
    if (!clients_own) return Illegal("a client cannot report a finding of kind {}", Name(kind));
    fault_ = {kind, machine_.sites[work_.stamp.site].note};
    return false;
  }

  bool Resolve(int i) {
    if (work_.regions[i] != nullptr) return true;
    const Operand& operand = in_.operands[i];
    if (operand.memory == Memory::GM) {
      work_.regions[i] = machine_.gm.Find(operand.allocation);
      return work_.regions[i] != nullptr ||
             Fail(FindingKind::kOutOfBounds, "allocation {} does not exist, or has been freed",
                  operand.allocation);
    }
    if (operand.memory <= Memory::L0C) {
      work_.regions[i] = core_.memories[static_cast<int>(operand.memory)].get();
      if (work_.regions[i] != nullptr) return true;
    }
    if (chip_.BytesOf(operand.memory, core_.kind) == 0) {
      return Illegal("{} on chip {} has no memory {}", CoreName(), chip_.name,
                     Name(operand.memory));
    }
    work_.regions[i] = &machine_.LocalMemory(core_, operand.memory);
    return true;
  }

  bool Span(int i, int64_t bytes, AccessOp op, int alignment) {
    const int64_t begin = std::clamp(in_.operands[i].offset, -kAbsurd, kAbsurd);
    work_.extents[i] = {.begin = begin,
                        .end = begin + bytes,
                        .alignment = alignment,
                        .read = op == AccessOp::kRead,
                        .written = op == AccessOp::kWrite};
    return Resolve(i) && Fits(i);
  }

  bool Fits(int i) {
    const compute::Extent& extent = work_.extents[i];
    const Storage& region = *work_.regions[i];
    if (!extent.data_dependent && (extent.begin < 0 || extent.end > region.size())) {
      fault_ = OutOfBounds(work_, region, work_.RangeOf(i));
      return false;
    }
    const int64_t offset = in_.operands[i].offset;
    return (offset & (extent.alignment - 1)) == 0 ||
           Fail(FindingKind::kMisaligned,
                "an operand starts at byte {} of {}, which is no multiple of {}", offset,
                region.name, extent.alignment);
  }

  Machine& machine_;
  Core& core_;
  const Pipe client_pipe_;
  Work& work_;
  const Chip& chip_ = machine_.chip;
  const Instruction& in_ = work_.instruction;
  std::optional<Fault> fault_;
};

}  // namespace

[[gnu::flatten]] std::optional<Fault> Place(Machine& machine, Core& core, Pipe client_pipe,
                                            Work& work) {
  return Judge(machine, core, client_pipe, work).Run();
}

Fault OutOfBounds(const Work& work, const Storage& region, Range range) {
  return {FindingKind::kOutOfBounds,
          fmt::format("{} touches {}, but {} has {} bytes", Describe(work.instruction),
                      region.Describe(range), region.name, region.size())};
}

}  // namespace vnpu::device
