#include "server/device/exec/legality.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/isa/describe.h"
#include "common/isa/level.h"
#include "common/isa/names.h"
#include "common/isa/table.h"
#include "common/isa/views.h"
#include "common/isa/warning.h"
#include "server/device/exec/barriers.h"
#include "server/device/exec/slots.h"
#include "server/device/exec/strict.h"

namespace vnpu::device {
namespace {

constexpr int kUserMutexes = 28;
// Far beyond any memory, and small enough that sums of such numbers cannot overflow.
constexpr int64_t kFarOffset = int64_t{1} << 56;

// Of two ascending lists; empty if they have none.
Range FirstOverlap(const std::vector<compute::Range>& a, const std::vector<compute::Range>& b) {
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
    const Range both = Range{i->begin, i->end} & Range{j->begin, j->end};
    if (!both.empty()) return both;
    ++(i->end < j->end ? i : j);
  }
  return {};
}

// Judges one instruction. Each check returns whether it passed, and otherwise leaves the fault.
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
    if (in_.kind == Kind::kCopy) return CheckCopy(CopyView(in_));
    const Row* row = FindRow(in_);
    if (row == nullptr) {
      return in_.kind > Kind::kCube
                 ? Illegal("kind {} is no kind of instruction", static_cast<int>(in_.kind))
                 : Illegal("op {} is unknown", in_.op);
    }
    switch (in_.kind) {
      case Kind::kFlag:
        return CheckFlag(FlagView(in_));
      case Kind::kBarrier:
        return CheckBarrier(BarrierView(in_));
      case Kind::kSlot:
        return CheckSlot(SlotView(in_));
      case Kind::kCounter:
        return CheckCounter(CounterView(in_));
      case Kind::kMutex:
        return CheckMutex(MutexView(in_));
      case Kind::kScalar:
        return RunsOn(Pipe::S) && CheckScalar(ScalarView(in_));
      case Kind::kCacheFlush:
        return RunsOn(Pipe::S) && CheckFlush();
      case Kind::kAccess:
        return CheckAccess(AccessView(in_));
      case Kind::kFault:
        return CheckFault();
      default:
        return CheckComputed(*row);
    }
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
                "hardware can hang",
                machine_.config.resident_blocks, machine_.topology.blocks());
  }

  bool CheckFlag(FlagView flag) {
    const Pipe source = SourceOf(flag.event());
    const Pipe destination = DestinationOf(flag.event());
    if (!IsEvent(flag.event())) return Illegal("event must be one of {}", AllNames<Event>());
    return (chip_.Has(Feature::kSetFlag) || ByLibrary() || ChipHas(Feature::kSetFlag)) &&
           CoreHas(source, "event") && CoreHas(destination, "event") &&
           Below("event_id", flag.event_id(), chip_.event_ids) && RunsOn(flag.pipe());
  }

  bool CheckBarrier(BarrierView barrier) {
    if (barrier.is_scalar_fence()) return RunsOn(Pipe::S);
    if (!ByLibrary() && !ChipHas(Feature::kPipeBarrier)) return false;
    if (barrier.pipe() == Pipe::ALL) return NeedsIssuer() && RunsOn(Pipe::S);
    if (barrier.pipe() == Pipe::S) return Illegal("pipe S orders itself and has no barrier");
    return RunsOn(barrier.pipe());
  }

  bool CheckSlot(SlotView slot) {
    const SlotOp op = slot.op();
    if (!ChipHas(op == SlotOp::kSyncAll ? Feature::kSoftSyncAll : Feature::kSlots)) return false;
    const bool within_block = IsWithinBlock(in_);
    if (core_.kind == CoreKind::kAic && !within_block)
      return Illegal("{} is a cube core, which has no UB", CoreName());
    if (!RunsOn(within_block ? in_.pipe : IssuersPipe())) return false;

    const bool own = slot.workspace().memory == Memory::kNone;
    int64_t first = slot.first_slot();
    int64_t count = slot.slot_count();
    if (slot.is_ib()) {
      const int64_t row = machine_.topology.blocks() * (slot.mix() && chip_.split() ? 2 : 1);
      if (!Below("block_idx", slot.block_idx(), row)) return false;
      if (!Below("event_id", slot.event_id(), own ? kOwnWorkspaceEvents : INT32_MAX)) return false;
      first = row * slot.event_id() + slot.block_idx();
      count = 1;
    } else if (op == SlotOp::kSyncAll) {
      if (!NeedsIssuer() || !Below("used_cores", slot.used_cores(), machine_.topology.cores() + 1))
        return false;
      first = 0;
      count = std::max(Participants(machine_, in_), OwnSlot(machine_, core_, in_) + 1);
    } else if (!Below("index", first, INT32_MAX) || !Below("count", count, 1 << 16)) {
      return false;
    }
    return (within_block || AllBlocksFit()) &&
           CheckWorkspace({first * kSlotBytes, (first + count) * kSlotBytes}) && CheckUbWorkspace();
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
    const int64_t start = std::clamp(workspace.offset, -kFarOffset, kFarOffset);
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

  bool CheckCounter(CounterView counter) {
    if (counter.op() == CounterOp::kSyncAll) {
      return ChipHas(Feature::kHardSyncAll) && NeedsIssuer() && RunsOn(Pipe::S) && AllBlocksFit() &&
             HasCubesToMeet();
    }
    const bool sets = counter.op() == CounterOp::kSet;
    const int mode = counter.mode();
    const Pipe pipe = counter.pipe();
    if (!ChipHas(Feature::kCrossCoreFlags)) return false;
    if ((sets || mode != kAnyMode) && !CheckMode(mode, sets)) return false;
    const bool has_mode_4 = chip_.Has(Feature::kCrossCoreMode4);
    const bool two_banks = core_.kind == CoreKind::kAic && has_mode_4 && mode >= 4 &&
                           machine_.topology.vectors_per_block() == 2;
    if (!Below("id", counter.flag_id(), two_banks ? 2 * kCounterIds : kCounterIds)) return false;
    if (sets) {
      if (pipe == Pipe::S && mode != 4) return Illegal("pipe cannot be S in this mode");
      return RunsOn(pipe) && AllBlocksFit();
    }
    const bool names_pipe = has_mode_4 && pipe != Pipe::kNone && pipe != Pipe::S;
    if (!RunsOn(names_pipe ? pipe : IssuersPipe())) return false;
    if (work_.stamp.lane == Pipe::S) work_.stamp.lane = check::kIssuerLane;
    return AllBlocksFit();
  }

  bool HasCubesToMeet() {
    return !in_.Has(kMix) || machine_.topology.cubes_per_block() > 0 || !IsStrict(machine_) ||
           Fail(FindingKind::kDeadlock,
                "without isAIVOnly it waits for the cube cores, but this launch has none");
  }

  bool CheckMode(int mode, bool sets) {
    const bool has_mode_4 = chip_.Has(Feature::kCrossCoreMode4);
    const Topology& topology = machine_.topology;
    if (mode > 2 && !(mode == 4 && has_mode_4)) {
      return Illegal("mode is {}; chip {} has modes 0, 1{}", mode, chip_.name,
                     has_mode_4 ? ", 2 and 4" : " and 2");
    }
    if (mode == 4 && topology.vectors_per_block() != 2) {
      return Illegal("mode 4 needs a mix1:2 launch");
    }
    if (sets && mode == 2 && topology.cores_per_block() == 1) {
      return Illegal("mode 2 needs a mix launch");
    }
    return !sets || mode != 1 || core_.kind == CoreKind::kAiv ||
           Illegal("mode 1 joins vector cores, and {} is a cube core", CoreName());
  }

  bool CheckMutex(MutexView mutex) {
    if (!ChipHas(Feature::kMutex) || !NeedsIssuer() || !RunsOn(mutex.pipe())) return false;
    if (!Below("id", mutex.mutex_id(), ByLibrary() ? kMutexes : kUserMutexes)) return false;
    const std::optional<Stamp>& lock = core_.mutexes[mutex.mutex_id()].locked_by;
    if (mutex.locks()) {
      return !lock || Illegal("this id is still locked{}, and locks cannot nest",
                              machine_.sites.At(lock->site, work_.stamp.site));
    }
    if (!lock) return Illegal("this id is not locked");
    return lock->lane == mutex.pipe() ||
           Illegal("this id was locked on {}{}; a pair must name one pipe", Name(lock->lane),
                   machine_.sites.At(lock->site, work_.stamp.site));
  }

  bool CheckCopy(CopyView copy) {
    const Operand& to = copy.destination();
    const Pipe pipe = chip_.CopyPipe(to.memory, copy.source().memory);
    if (pipe == Pipe::kNone) return NoPath();
    if (copy.atomic() != Atomic::kNone && !CheckAtomic()) return false;
    return RunsOn(pipe) && Resolve(0) && Resolve(1) && Inspect(FindingKind::kIllegalInstruction) &&
           CheckExtents();
  }

  bool NoPath() {
    return Illegal("nothing copies from {} to {}", Name(in_.operands[1].memory),
                   Name(in_.operands[0].memory));
  }

  bool CheckAtomic() {
    const Operand& to = in_.operands[0];
    if (to.memory != Memory::GM) return Illegal("only a copy into GM can be atomic");
    return chip_.atomic_types.Has(to.type) ||
           Illegal("type is {}; the atomic types of chip {} are {}", Name(to.type), chip_.name,
                   NamesIn(chip_.atomic_types));
  }

  bool CheckComputed(const Row& row) {
    // Instructions of release 0.1 keep `illegal-instruction`, which users' tests may expect.
    const FindingKind refusal = row.level == kFirstInstructionLevel
                                    ? FindingKind::kIllegalInstruction
                                    : FindingKind::kBadArgument;
    const bool is_typed = row.types.operand >= 0;
    const TypeSet types = row.types.On(chip_);
    if (is_typed && types.empty()) return Illegal("vnpu does not have it for chip {}", chip_.name);
    const Pipe pipe = row.pipe(chip_, in_);
    if ((pipe != Pipe::kNone && !RunsOn(pipe)) || !Inspect(refusal)) return false;
    if (pipe == Pipe::kNone) return NoPath();
    if (is_typed && !types.Has(in_.operands[row.types.operand].type)) {
      return Fail(refusal, "operand {} has type {}; on chip {} it must be one of {}",
                  row.types.operand, Name(in_.operands[row.types.operand].type), chip_.name,
                  NamesIn(types));
    }
    return (!work_.extents[0].atomic || CheckAtomic()) && CheckExtents() &&
           (!row.operands.apart || CheckApart());
  }

  bool Inspect(FindingKind refusal) {
    std::string why;
    return compute::Inspect(in_, work_.extents, why) || Fail(refusal, "{}", why);
  }

  // Judged by extents, which costs nothing while they are apart, and then by the exact bytes.
  [[gnu::noinline]] bool CheckApart() {
    for (int written = 0; written < kMaxOperands; ++written) {
      for (int other = 0; other < kMaxOperands && work_.extents[written].written; ++other) {
        if (other == written || work_.regions[other] != work_.regions[written] ||
            !work_.RangeOf(written).Overlaps(work_.RangeOf(other))) {
          continue;
        }
        const Range both = FirstOverlap(PlannedBytes(written), PlannedBytes(other));
        if (both.empty()) continue;
        const Storage& region = *work_.regions[written];
        Fail(FindingKind::kOverlap, "operands {} and {} share {}, but must not overlap",
             std::min(written, other), std::max(written, other), region.Describe(both));
        fault_->bytes = region.Locate(both);
        return false;
      }
    }
    return true;
  }

  // Ascending. The data is not there yet, so bytes that depend on it are only counted if sure.
  std::vector<compute::Range> PlannedBytes(int operand) const {
    const compute::Extent& extent = work_.extents[operand];
    if (extent.data_dependent) return {{extent.begin, extent.begin + 1}};
    if (!extent.sparse) return {{extent.begin, extent.end}};
    std::vector<compute::Range> ranges;
    compute::Trace(in_, operand, {}, ranges);
    return ranges;
  }

  bool CheckExtents() {
#pragma GCC unroll kMaxOperands
    for (int i = 0; i < kMaxOperands; ++i) {
      const compute::Extent& extent = work_.extents[i];
      if (extent.begin >= extent.end && !extent.data_dependent) continue;
      if (!Resolve(i) || !Fits(i)) return false;
    }
    return true;
  }

  bool CheckScalar(ScalarView scalar) {
    const int size = SizeOf(scalar.element().type);
    return Span(0, size, scalar.op(), scalar.element().memory == Memory::GM ? 1 : size);
  }

  bool CheckFlush() {
    const Memory memory = in_.operands[0].memory;
    if (memory == Memory::kNone) return true;
    if (memory != Memory::GM) return Illegal("only GM is cached");
    return Resolve(0);
  }

  bool CheckAccess(AccessView access) {
    if (!RunsOn(access.pipe())) return false;
    if (access.start().memory == Memory::kNone) return true;
    return Below("bytes", access.bytes(), kFarOffset) && Span(0, access.bytes(), access.op(), 1);
  }

  bool CheckFault() {
    using enum FindingKind;
    const auto kind = static_cast<FindingKind>(in_.op);
    const bool clients_own = kind == kQueueMisuse || kind == kIllegalInstruction ||
                             kind == kOutOfBounds || kind == kMisaligned || kind == kBadArgument ||
                             kind == kOverlap || OnlyWarns(kind);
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
    if (static_cast<int>(operand.memory) < kMemoryCount) {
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
    const int64_t begin = std::clamp(in_.operands[i].offset, -kFarOffset, kFarOffset);
    work_.extents[i] = {.begin = begin,
                        .end = begin + bytes,
                        .alignment = static_cast<int16_t>(alignment),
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
                      region.Describe(range), region.name, region.size()),
          region.Locate(range)};
}

}  // namespace vnpu::device
