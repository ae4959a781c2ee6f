// The Ascend C runtime: one device, the addresses of its memory, and launches on it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "client/ascendc/host/launch_threads.h"
#include "client/ascendc/host/stream.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/connection.h"
#include "vnpu/device.h"

namespace vnpu::ascendc {

class HostChecker;

// The host code made a mistake, and nothing changed.
struct BadCall : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct NoMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct KernelLaunch {
  struct Parameter {
    const char* name;
    const void* address;
  };

  // Called on each core's thread, once block_idx and g_coreType are set.
  std::function<void()> kernel;
  int64_t blocks;
  Line line;
  // Called first, on the host's thread. May fill in the fields below, or throw InvalidArgument.
  std::function<CoreChoice()> choose_cores;
  // For findings: the kernel's name, and its pointer parameters.
  const char* name = "";
  std::vector<Parameter> parameters;
  // As the kernel was compiled, unless VNPU_AUTOSYNC overrules it. Unset means on.
  std::optional<bool> autosync;
  Timing timing;
};

// Any host thread may call; they take turns. Calls throw BadCall, or an Error for a bad setting or
// a lost server. The runtime prints nothing unasked, takes no signal and never ends the process. A
// process has at most one open at a time.
class Runtime {
 public:
  // Joins the device that the VNPU_* variables name.
  explicit Runtime(const RunOptions& options);
  ~Runtime();

  using Receiver = std::function<void(const LaunchResult&)>;

  // Throws NoMemory.
  void* Allocate(size_t bytes, bool host_visible);
  // All work is done before its call returns. Its timing only says how it is checked.
  void Free(void* address, Timing timing = {});
  // Each address may be the host's or the device's.
  void Copy(void* to, const void* from, size_t bytes, Timing timing = {});
  void Fill(void* to, uint8_t value, size_t bytes, Timing timing = {});

  // Hands over the result as soon as there is one, since what follows may still throw.
  void Launch(const KernelLaunch& launch, const Receiver& receive);
  // Stops each launch that takes a while, until called again with null. `reason` must last. It does
  // not wait its turn, and a signal handler may call it.
  void Interrupt(const char* reason) { interruption_ = reason; }
  bool launching() const { return launching_; }
  // Has long launches keep a line on stderr, if that is a terminal. Call it before the first.
  void ShowProgress() { shows_progress_ = true; }
  // Whether a finding has stopped a launch since the last call.
  bool TakeStopped();
  // Waits out another thread's launch, and says whether the host may then touch `position`.
  bool AwaitHostAccess(int64_t position);

  // What gives order between streams, and with the host.
  StreamClock EndOf(Stream stream);
  void StreamWaits(Stream stream, const StreamClock& point);
  void HostWaits(const StreamClock& point);
  void HostWaitsForAll();
  void HostFrees(std::span<const std::byte> memory);

  // For the end of a program. Leaks can still be found once it is closed.
  void FindUnawaitedCopies();
  bool checks_leaks() const;
  void FindLeaks();
  // Hands over what calls other than Launch have found, if anything.
  void HandOverFindings(const Receiver& receive);

  // Writes the recording, the page and the trace so far.
  void Export();
  // The same, and leaves the run. Later calls do nothing.
  void Close();
  // Closes the device and joins another. Allocations keep their addresses and their bytes, which
  // all count as written.
  void Restart(const RunOptions& options);

  // Runs `action` while no other thread is in a call. False if one still is after `patience`.
  bool TryAlone(std::chrono::milliseconds patience, const std::function<void()>& action);

 private:
  // Runs `action` alone, unless the runtime is closed.
  void WithDevice(const std::function<void(Device&)>& action);
  std::unique_lock<std::recursive_timed_mutex> TakeTurn();
  LaunchResult RunCores(Device& device, const KernelLaunch& launch);

  std::recursive_timed_mutex mutex_;
  std::optional<Connection> connection_;
  std::optional<Device> device_;
  std::unique_ptr<HostChecker> checker_;
  const std::shared_ptr<KeptThreads> threads_ = std::make_shared<KeptThreads>();
  std::atomic<const char*> interruption_ = nullptr;
  std::atomic<bool> launching_ = false;
  bool shows_progress_ = false;
  bool stopped_ = false;
};

}  // namespace vnpu::ascendc
