#include "vnpu/ascendc/c_interface.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "client/ascendc/host/calls.h"
#include "client/ascendc/host/faults.h"
#include "client/ascendc/host/loaded_library.h"
#include "client/ascendc/host/program.h"
#include "client/ascendc/host/reporter.h"
#include "client/ascendc/host/settings.h"
#include "client/ascendc/support/address_space.h"

using namespace vnpu;
using namespace vnpu::ascendc;

// The one handle. It outlives each runtime that it holds, so a stale copy of it is harmless.
struct vnpu_runtime final : Owner {  // NOLINT(readability-identifier-naming)
 public:
  struct Findings {
    ExitStatus status = kClean;
    std::string notes;  // And the problems.
    Report report;
  };

  static vnpu_runtime& Get() {
    static vnpu_runtime& handle = *new vnpu_runtime;
    return handle;
  }

  void Open() {
    const std::scoped_lock lock(opening_);
    if (runtime_ != nullptr || TheProgram().OpenRuntime() != nullptr) {
      throw InvalidArgument("this process has an open runtime already");
    }
    SetOwner(*this);
    TakeFindings();
    chip_ = &ChosenChip();
    record_file_.clear();
    runtime_ = new Runtime(RunSettings());
  }

  void Close() {
    const std::scoped_lock lock(opening_);
    Runtime* runtime = &Opened();
    std::unique_ptr<Runtime> closed;  // Also if a file cannot be written.
    const bool alone = runtime->TryAlone({}, [&] {
      closed.reset(runtime_.exchange(nullptr));
      AddressSpace::Get().Clear();
      runtime->Close();
    });
    if (!alone) throw InvalidArgument("another thread is still using the runtime");
    reporter_.Finish();
  }

  // Without a `record_file`, it keeps the last.
  void Restart(const char* record_file = nullptr) {
    const std::scoped_lock lock(opening_);
    if (record_file != nullptr) record_file_ = record_file;
    RunOptions options = RunSettings();
    if (!record_file_.empty()) options.record_file = record_file_;
    chip_ = &ChosenChip();
    Opened().Restart(options);
  }

  void Call(void (*host_code)(void*), void* context) {
    Opened().Interrupt(nullptr);
    ++calls_;
    const absl::Cleanup over = [this] {
      --calls_;
      ForgetInterruption();
    };
    host_code(context);
  }

  // For a signal handler.
  void InterruptIfBusy() {
    Runtime* runtime = runtime_;
    if (runtime != nullptr && (calls_ > 0 || runtime->launching())) {
      runtime->Interrupt("interrupted by SIGINT");
    }
  }

  Reporter& reporter() { return reporter_; }

  Runtime* NeedRuntime() override {
    Runtime& runtime = Opened();
    if (chip_ != &ChosenChip()) Restart();
    return &runtime;
  }

  Runtime* OpenRuntime() override { return runtime_; }

  void Receive(const LaunchResult& result) override {
    ForgetInterruption();
    const std::scoped_lock lock(mutex_);
    findings_.report.Merge(result.report);
    findings_.notes += result.last_lines;
    if (result.report.HasErrors()) findings_.status = std::max(findings_.status, kErrorFound);
    reporter_.Add(result.report);
  }

  void Complain(const Problem& problem) override {
    reporter_.Add(problem);
    const std::scoped_lock lock(mutex_);
    findings_.notes += problem.Text();
    findings_.status = std::max(findings_.status, problem.status);
  }

  void GiveUp(const Problem& problem, Ending /*ending*/) override { Complain(problem); }

  Findings findings() {
    const std::scoped_lock lock(mutex_);
    return findings_;
  }

  Findings TakeFindings() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(findings_, {});
  }

 private:
  Runtime& Opened() {
    Runtime* runtime = runtime_;
    if (runtime == nullptr) throw InvalidArgument("no runtime is open");
    return *runtime;
  }

  // One lasts to the end of its vnpu_call, or else of its launch.
  void ForgetInterruption() {
    Runtime* runtime = runtime_;
    if (runtime != nullptr && calls_ == 0) runtime->Interrupt(nullptr);
  }

  std::mutex opening_;
  std::atomic<Runtime*> runtime_ = nullptr;
  std::atomic<const Chip*> chip_ = nullptr;  // The device's.
  std::string record_file_;                  // Overrules VNPU_RECORD.
  std::atomic<int> calls_ = 0;
  Reporter reporter_;
  std::mutex mutex_;  // Guards the findings.
  Findings findings_;
};

namespace {

thread_local std::string last_failure;

vnpu_status Failure(ExitStatus status, std::string message) {
  last_failure = std::move(message);
  return static_cast<vnpu_status>(status);
}

std::string TextOf(const vnpu_runtime::Findings& findings) {
  return findings.report.Text() + findings.notes;
}

template <typename Action>
vnpu_status StatusOf(Action action) {
  try {
    action();
    return VNPU_OK;
  } catch (const Error& error) {
    return Failure(StatusFor(error.code()), error.what());
  } catch (const Problem& problem) {
    return Failure(problem.status, problem.what());
  } catch (const NoMemory& error) {
    return Failure(kServerFailed, error.what());
  } catch (const BadCall& error) {
    return Failure(kBadInput, error.what());
  } catch (const std::exception& error) {
    return Failure(kErrorFound, error.what());
  } catch (...) {
    return Failure(kErrorFound, "host code threw an exception");
  }
}

template <typename T>
T& NotNull(T* pointer) {
  if (pointer == nullptr) throw BadCall("a pointer argument is null");
  return *pointer;
}

std::atomic<void (*)(int)> hosts_sigint_handler = nullptr;

void OnSigint(int signal) {
  vnpu_runtime::Get().InterruptIfBusy();
  hosts_sigint_handler.load()(signal);
}

}  // namespace

const char* vnpu_last_error() { return last_failure.c_str(); }

vnpu_status vnpu_open(vnpu_runtime** runtime) {
  return StatusOf([&] {
    NotNull(runtime) = nullptr;
    vnpu_runtime::Get().Open();
    *runtime = &vnpu_runtime::Get();
  });
}

vnpu_status vnpu_close(vnpu_runtime* runtime) {
  return StatusOf([&] { NotNull(runtime).Close(); });
}

vnpu_status vnpu_restart(vnpu_runtime* runtime, const char* record_file) {
  return StatusOf([&] { NotNull(runtime).Restart(record_file != nullptr ? record_file : ""); });
}

vnpu_status vnpu_set_reporting(vnpu_runtime* runtime, int reports) {
  return StatusOf([&] { NotNull(runtime).reporter().Switch(reports != 0); });
}

vnpu_status vnpu_allocate(vnpu_runtime* runtime, size_t bytes, void** address) {
  return StatusOf([&] {
    NotNull(address) = nullptr;
    *address = NotNull(runtime).NeedRuntime()->Allocate(bytes, /*host_visible=*/false);
  });
}

vnpu_status vnpu_free(vnpu_runtime* runtime, void* address) {
  return StatusOf([&] { NotNull(runtime).NeedRuntime()->Free(address, Timing::Deferred()); });
}

vnpu_status vnpu_copy(vnpu_runtime* runtime, void* to, const void* from, size_t bytes) {
  return StatusOf([&] { NotNull(runtime).NeedRuntime()->Copy(to, from, bytes); });
}

vnpu_status vnpu_call(vnpu_runtime* runtime, void (*host_code)(void*), void* context) {
  return StatusOf([&] {
    const auto throw_if_failed = [&](ExitStatus least) {
      const vnpu_runtime::Findings findings = NotNull(runtime).findings();
      if (findings.status >= least) throw Problem(findings.status, TextOf(findings));
    };
    throw_if_failed(kBadInput);
    runtime->Call(&NotNull(host_code), context);
    throw_if_failed(kErrorFound);
  });
}

vnpu_status vnpu_load(const char* path, const vnpu_kernel** kernels, size_t* count) {
  return StatusOf([&] {
    const std::span<const vnpu_kernel> loaded = LoadLibrary(&NotNull(path));
    NotNull(kernels) = loaded.data();
    NotNull(count) = loaded.size();
  });
}

void vnpu_launch(void* request) {
  LaunchLoaded(NotNull(static_cast<const vnpu_launch_request*>(request)));
}

vnpu_status vnpu_take_findings(vnpu_runtime* runtime, const char** text, const char** json) {
  return StatusOf([&] {
    thread_local std::string last_text;
    thread_local std::string last_json;
    NotNull(text) = NotNull(json) = "";
    const vnpu_runtime::Findings findings = NotNull(runtime).TakeFindings();
    *text = (last_text = TextOf(findings)).c_str();
    *json = (last_json = findings.report.Json()).c_str();
  });
}

void vnpu_interrupt(vnpu_runtime* runtime) {
  Runtime* open = runtime != nullptr ? runtime->OpenRuntime() : nullptr;
  if (open != nullptr) open->Interrupt("interrupted");
}

void vnpu_catch_interrupts() {
  struct sigaction action = {};
  sigaction(SIGINT, nullptr, &action);
  const auto handler = action.sa_handler;
  if (handler == SIG_DFL || handler == SIG_IGN || (action.sa_flags & SA_SIGINFO) != 0) return;
  // Any later handler may pass the signal on to ours, which must not pass it back.
  if (hosts_sigint_handler == nullptr) hosts_sigint_handler = handler;
  if (hosts_sigint_handler != handler) return;
  vnpu_runtime::Get();  // The handler must not be the one to make it.
  action.sa_handler = OnSigint;
  sigaction(SIGINT, &action, nullptr);
}

void vnpu_catch_signals() {
  CatchFaults([](int64_t /*position*/, bool /*write*/) { return false; });
}
