#include "client/ascendc/host/calls.h"

#include <atomic>

#include "client/ascendc/host/program.h"

namespace vnpu::ascendc {
namespace {

std::atomic<Owner*> other_owner = nullptr;

[[gnu::constructor]] void SendFatalProblemsToTheOwner() {
  SetFatalHandler(
      [](const Problem& problem, Ending ending) { CurrentOwner().GiveUp(problem, ending); });
}

void TellOwner(const LaunchResult& result) { CurrentOwner().Receive(result); }

}  // namespace

Owner& CurrentOwner() { return other_owner != nullptr ? *other_owner : TheProgram(); }

void SetOwner(Owner& owner) { other_owner = &owner; }

void WithRuntime(const std::function<void(Runtime&)>& action, std::optional<Line> line) {
  Runtime* runtime = nullptr;
  try {
    runtime = CurrentOwner().NeedRuntime();
    if (runtime == nullptr) return;
    action(*runtime);
    runtime->HandOverFindings(TellOwner);
  } catch (const Error& error) {
    const bool callers_fault = runtime != nullptr && error.code() != ErrorCode::kUnavailable;
    Fail(Problem(error, callers_fault ? line : std::nullopt));
  }
}

void LaunchKernel(const KernelLaunch& launch) {
  try {
    WithRuntime([&](Runtime& runtime) { runtime.Launch(launch, TellOwner); }, launch.line);
  } catch (const Problem&) {  // NOLINT(bugprone-empty-catch)
    // The owner has heard of it, and a launch has no result.
  }
}

}  // namespace vnpu::ascendc
