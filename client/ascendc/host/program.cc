#include "client/ascendc/host/program.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "client/ascendc/host/faults.h"
#include "client/ascendc/host/settings.h"
#include "client/ascendc/host/termination.h"
#include "client/ascendc/host/verdict.h"
#include "client/ascendc/support/source_line.h"
#include "client/lib/report_file.h"

namespace vnpu::ascendc {
namespace {

class Program final : public Owner {
 public:
  static Program& Get() {
    static Program& program = *new Program;  // Static objects may free memory after it is closed.
    return program;
  }

  Runtime* NeedRuntime() override {
    const std::scoped_lock lock(opening_);
    if (!std::exchange(tried_to_open_, true)) Open();
    return runtime_;
  }

  Runtime* OpenRuntime() override { return runtime_; }

  void Receive(const LaunchResult& result) override {
    AddToVerdict(result.report, result.last_lines);
    if (TerminationReason() != nullptr) EndBySignal(/*told=*/result.report.Has("timeout"));
    if (result.report.HasErrors()) ExportEarly();
  }

  void Complain(const Problem& problem) override { AddToVerdict(problem); }

  void GiveUp(const Problem& problem, Ending ending) override {
    AddToVerdict(problem);
    gave_up_ = true;
    if (ending == Ending::kExit) std::exit(problem.status);
    Close();  // No exit handler will.
    std::abort();
  }

 private:
  void Open() {
    const RunOptions options = RunSettings();
    PrepareOutputs(options);
    may_export_early_ = std::ranges::none_of(
        std::array{options.record_file, options.html_file, options.trace_file}, IsStream);
    runtime_ = new Runtime(options);
    process_ = getpid();
    OpenRuntime()->ShowProgress();
    CatchFaults(OnHostAccess);
    OnTermination([] { Get().WindUp(); });
    std::atexit([] { Get().End(); });
    AtVeryEnd([] { Get().EndLeakCheck(); });
  }

  static bool OnHostAccess(int64_t position, bool write) {
    if (Get().OpenRuntime()->AwaitHostAccess(position)) return true;
    Fail({kErrorFound,
          fmt::format("host code {} device memory directly; it can only touch the bytes of a live "
                      "GmAlloc, and must copy all others with aclrtMemcpy",
                      write ? "writes" : "reads"),
          FindUserLine()});
  }

  // The thread of a launch ends the program itself, once it has the findings.
  void WindUp() {
    Runtime& runtime = *OpenRuntime();
    runtime.Interrupt(TerminationReason());
    // Any other call may be waiting for a rank that never comes.
    constexpr std::chrono::seconds kLongestCall(2);
    while (!runtime.TryAlone(kLongestCall, [&] { EndBySignal(/*told=*/false); })) {
      if (!runtime.launching()) EndBySignal(/*told=*/false);
    }
  }

  [[noreturn]] void EndBySignal(bool told) {
    if (!told) Complain({kErrorFound, TerminationReason()});
    Close();
    DieOfSignal();
  }

  // The host may well abort over wrong results before it exits.
  void ExportEarly() {
    if (!std::exchange(may_export_early_, false)) return;
    try {
      OpenRuntime()->Export();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // Close tries again, and tells.
    }
  }

  // A program that was cut short had no chance to wait, or to free its memory.
  void End() {
    if (gave_up_) return Close();
    WhenAlone([&] {
      Check(&Runtime::FindUnawaitedCopies);
      CloseDevice();
      if (!OpenRuntime()->checks_leaks()) WriteReport();
    });
  }

  void EndLeakCheck() {
    WhenAlone([&] {
      if (reported_) return;
      Check(&Runtime::FindLeaks);
      WriteReport();
    });
  }

  // The report comes last, when all that can fail the program is known.
  void Close() {
    WhenAlone([&] {
      CloseDevice();
      WriteReport();
    });
  }

  void Check(void (Runtime::*find)()) {
    Attempt([&] {
      (OpenRuntime()->*find)();
      OpenRuntime()->HandOverFindings([](const auto& found) { AddToVerdict(found.report, ""); });
    });
  }

  void CloseDevice() {
    Attempt([&] { OpenRuntime()->Close(); });
  }

  void WriteReport() {
    if (!std::exchange(reported_, true)) Attempt(WriteReportFile);
  }

  // Does nothing while another thread is in a call, as when a kernel calls exit().
  void WhenAlone(const std::function<void()>& action) {
    if (getpid() == process_) OpenRuntime()->TryAlone({}, action);
  }

  void Attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      Complain(Problem(error));
    }
  }

  std::mutex opening_;
  bool tried_to_open_ = false;
  std::atomic<Runtime*> runtime_ = nullptr;
  pid_t process_ = 0;  // The one that opened it, and not a child.
  bool may_export_early_ = false;
  bool reported_ = false;
  std::atomic<bool> gave_up_ = false;
};

}  // namespace

Owner& TheProgram() { return Program::Get(); }

}  // namespace vnpu::ascendc
