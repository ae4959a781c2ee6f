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

Topology TopologyOf(const LaunchContext& launch) {
  return {launch.chip, launch.cores.type, launch.blocks};
}

}  // namespace

constinit thread_local KernelCore* KernelCore::current_ = nullptr;

KernelCore::KernelCore(Issuer& issuer, const LaunchContext& launch)
    : context(launch.kernel),
      issuer_(issuer),
      launch_(launch),
      number_(TopologyOf(launch).Find(issuer.role().kind, issuer.role().core).value()),
      kind_(TopologyOf(launch).KindOf(number_)),
      index_(issuer.role().core),
      per_block_(is_vector() && launch.cores.type == KernelType::kMix1To2 ? 2 : 1),
      last_line_(launch.line) {}

KernelCore& KernelCore::NoCore() {
  LeaveDryRun();
  Fail({ExitStatus::kErrorFound,
        "host code made a call that only a kernel can make; launch the kernel with <<<...>>> or "
        "ICPU_RUN_KF",
        FindUserLine()});
}

void KernelCore::CallUntilStopped(const std::function<void()>& kernel) {
  paths_.StartAt(__builtin_frame_address(0));
  if (sigsetjmp(stop_, 0) == 0) OrStop(std::cref(kernel));
  FinishRawAccess();
}

void KernelCore::Leave() {
  was_stopped_ = true;
  siglongjmp(stop_, 1);
}

void KernelCore::SampleStack() {
  if (!sampling_.exchange(true)) sample_size_ = CaptureStack(sample_);
}

Line KernelCore::LastLine() const {
  const std::vector<SourceFrame> frames = UserFramesAt({sample_.data(), sample_size_});
  return frames.empty() ? last_line_ : frames.front().line;
}

Where KernelCore::WhereOf(Line line, const CallPath& path) const {
  Where where(line.file, line.number, {}, line.library);
  where.stack = path.line ? &path.stack : nullptr;
  where.context = &context;
  return where;
}

void KernelCore::Run(const std::function<void()>& kernel) {
  thread_local const SignalStack signal_stack;  // The thread runs kernels and nothing else.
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
  FinishRawAccess();
  ReadDeferred();
  last_line_ = line;
  last_line_.library = false;

  if (is_cube() && instruction.kind == Kind::kVector && !line.library && !skipped_vector_work) {
    skipped_vector_work = line;
  }
  return !Skips(instruction);
}

bool KernelCore::Skips(const Instruction& instruction) const {
  const bool moves_data = instruction.kind == Kind::kCopy || instruction.kind == Kind::kScalar;
  if (is_cube()) {
    return instruction.kind == Kind::kVector || (moves_data && Touches(instruction, Memory::UB));
  }
  return instruction.kind == Kind::kCopy && is_vector() && launch_.cores.type != KernelType::kAiv &&
         !Touches(instruction, Memory::UB);
}

inline void KernelCore::Post(const Instruction& instruction, Line line, const CallPath& path) {
  if (!Prepare(instruction, line)) return;
  OrStop([&] { issuer_.Post(instruction, WhereOf(line, path)); });
}

inline uint64_t KernelCore::Evaluate(const Instruction& instruction, Line line,
                                     const CallPath& path) {
  if (!Prepare(instruction, line)) return 0;
  return OrStop([&] { return issuer_.Evaluate(instruction, WhereOf(line, path)); });
}

void KernelCore::Fault(FindingKind kind, std::string&& message, Line line, const CallPath& path) {
  fault_message_ = std::move(message);
  FinishRawAccess();
  OrStop([&] { issuer_.Fault(kind, fault_message_, WhereOf(line, path)); });
  __builtin_unreachable();
}

void KernelCore::Warn(const Warning& warning, Line line, const CallPath& path) {
  FinishRawAccess();
  OrStop([&] { issuer_.Warn(warning, WhereOf(line, path)); });
}

void KernelCore::Post(const Instruction& instruction, Line line) {
  Post(instruction, line, CurrentPath());
}

void KernelCore::PostAt(const Instruction& instruction, const CallPath& path) {
  Post(instruction, path.line.value_or(last_line_), path);
}

uint64_t KernelCore::Evaluate(const Instruction& instruction, Line line) {
  return Evaluate(instruction, line, CurrentPath());
}

uint64_t KernelCore::EvaluateAt(const Instruction& instruction, const CallPath& path) {
  return Evaluate(instruction, path.line.value_or(last_line_), path);
}

void KernelCore::Fault(FindingKind kind, std::string&& message, Line line) {
  Fault(kind, std::move(message), line, CallPaths::Unwind());
}

void KernelCore::Fault(FindingKind kind, std::string&& message) {
  const CallPath& path = CallPaths::Unwind();
  if (!path.line) message += " (somewhere after this line; -g would tell where)";
  Fault(kind, std::move(message), path.line.value_or(last_line_), path);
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
