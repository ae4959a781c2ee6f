#include "client/ascendc/kernel/kernel_core.h"

#include <fmt/core.h>

#include <cstdio>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/support/problem.h"
#include "client/ascendc/support/source_line.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {
namespace {

bool Touches(const Instruction& instruction, Memory memory) {
  return instruction.operands[0].memory == memory || instruction.operands[1].memory == memory;
}

CoreKind KindOf(const Role& role, const LaunchContext& launch) {
  const Topology topology(launch.chip, launch.cores.type, launch.blocks);
  return topology.KindOf(*topology.Find(role.kind, role.core));
}

}  // namespace

constinit thread_local KernelCore* KernelCore::current_ = nullptr;

KernelCore::KernelCore(Issuer& issuer, const LaunchContext& launch)
    : context(launch.kernel),
      issuer_(issuer),
      launch_(launch),
      kind_(KindOf(issuer.role(), launch)),
      index_(issuer.role().core),
      per_block_(is_vector() && launch.cores.type == KernelType::kMix1To2 ? 2 : 1),
      view_(issuer, launch.device, launch.host_view, launch.several_ranks),
      last_line_(launch.line) {}

KernelCore& KernelCore::NoCore() {
  LeaveDryRun();
  Fail({ExitStatus::kErrorFound,
        "host code made a call that only a kernel can make; launch the kernel with <<<...>>> or "
        "ICPU_RUN_KF",
        FindUserLine()});
}

Where KernelCore::WhereOf(Line line) {
  Where where(line.file, line.number, {}, line.library);
  where.context = &context;
  return where;
}

template <typename Action>
auto KernelCore::OrStop(Action action) {
  try {
    return action();
  } catch (...) {
    stop_reason_ = std::current_exception();
  }
  siglongjmp(stop_, 1);
}

void KernelCore::CallUntilStopped(const std::function<void()>& kernel) {
  if (sigsetjmp(stop_, 0) != 0) return;
  OrStop([&] {
    kernel();
    view_.PostRawWrites();
  });
}

void KernelCore::Run(const std::function<void()>& kernel) {
  block_idx = index_ / per_block_;
  block_num = launch_.blocks;
  g_coreType = is_cube() ? AscendC::AIC : is_vector() ? AscendC::AIV : AscendC::MIX;
  current_ = this;
  CallUntilStopped(kernel);
  current_ = nullptr;
  std::fputs(unfinished_line.c_str(), stdout);
  if (stop_reason_) std::rethrow_exception(stop_reason_);
}

bool KernelCore::Prepare(const Instruction& instruction, Line line) {
  while (!deferred_reads.empty()) deferred_reads.front()->Get();
  last_line_ = line;
  last_line_.library = false;

  // A mix kernel is one source for both kinds of core, and each skips the other's work.
  const bool moves_data = instruction.kind == Kind::kCopy || instruction.kind == Kind::kScalar;
  if (is_cube()) {
    return instruction.kind != Kind::kVector && !(moves_data && Touches(instruction, Memory::UB));
  }
  return !(instruction.kind == Kind::kCopy && is_vector() &&
           launch_.cores.type != KernelType::kAiv && !Touches(instruction, Memory::UB));
}

void KernelCore::Post(const Instruction& instruction, Line line) {
  if (!Prepare(instruction, line)) return;
  OrStop([&] {
    view_.Before(instruction);
    issuer_.Post(instruction, WhereOf(line));
  });
}

uint64_t KernelCore::Evaluate(const Instruction& instruction, Line line) {
  if (!Prepare(instruction, line)) return 0;
  return OrStop([&] {
    view_.Before(instruction);
    return issuer_.Evaluate(instruction, WhereOf(line));
  });
}

void KernelCore::Fault(FindingKind kind, std::string&& message, Line line) {
  fault_message_ = std::move(message);
  OrStop([&] { issuer_.Fault(kind, fault_message_, WhereOf(line)); });
  __builtin_unreachable();
}

void KernelCore::Fault(FindingKind kind, std::string&& message) {
  const std::optional<Line> line = FindUserLine();
  if (!line) message += " (somewhere after this line; -g would tell where)";
  Fault(kind, std::move(message), line.value_or(last_line_));
}

void KernelCore::ServeRawAccess(const AddressSpace::Place& place, bool write,
                                uintptr_t program_counter) {
  const Allocation* allocation = AddressSpace::Get().Near(place.position);
  const char* verb = write ? "writes" : "reads";
  if (allocation == nullptr) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("a raw pointer {} GM that is not allocated, or was freed", verb));
  }
  if (place.position < allocation->start || place.position >= allocation->end()) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("a raw pointer {} byte {} of a GM allocation of {} bytes", verb,
                      place.position - allocation->start, allocation->bytes.size));
  }
  while (!deferred_reads.empty()) deferred_reads.front()->Get();

  if (place.view == view() && place.view != 0) {
    const Line line = FindUserLine(program_counter).value_or(last_line_);
    OrStop([&] { view_.Serve(*allocation, place.position, write, line); });
  } else if (write || place.view != 0 ||
             !OrStop([&] { return launch_.host_view.ServeRead(*allocation, place.position); })) {
    Fault(FindingKind::kIllegalInstruction,
          fmt::format("a raw pointer {} GM{}, but it is not derived from a pointer parameter of "
                      "the kernel, so vnpu cannot follow it; pass it as one, or use a GlobalTensor",
                      verb, write ? "" : " that this launch may have changed"));
  }
}

void Post(const Instruction& instruction, Line line) {
  KernelCore::Current().Post(instruction, line);
}

uint64_t Evaluate(const Instruction& instruction, Line line) {
  return KernelCore::Current().Evaluate(instruction, line);
}

void Fault(FindingKind kind, std::string&& message, Line line) {
  KernelCore::Current().Fault(kind, std::move(message), line);
}

void Fault(FindingKind kind, const char* message, Line line) {
  Fault(kind, std::string(message), line);
}

void NotImplemented(std::string_view what, Line line) {
  Fault(FindingKind::kIllegalInstruction, fmt::format("vnpu does not implement {}", what), line);
}

}  // namespace vnpu::ascendc
