// The program's one device. It is joined at first use and closed at exit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "client/ascendc/host/address_space.h"
#include "vnpu/ascendc/runtime.h"
#include "vnpu/device.h"

namespace vnpu::ascendc {

// Any host thread may call; they take turns. The memory calls throw BadCall for a mistake of the
// host code. Bad settings and a lost server end the program.
class Session {
 public:
  struct BadCall : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  struct NoMemory : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  static Session& Get();

  // Throws NoMemory.
  void* Allocate(size_t bytes, bool host_visible);
  void Free(void* address);
  // Each address may be the host's or the device's.
  void Copy(void* to, const void* from, size_t bytes);
  void Fill(void* to, uint8_t value, size_t bytes);

  void Launch(int64_t blocks, const std::function<void()>& kernel, Line line);
  // Whether a finding has stopped a launch since the last call.
  bool TakeStopped();
  // Waits out another thread's launch, and says whether the host may then touch `position`.
  bool AwaitHostAccess(int64_t position);
  // Writes the program's files and leaves the run. Later calls find no device, and do nothing.
  void Close();

 private:
  Session() = default;

  // Runs `action` with the device, alone. Does nothing once the device has been closed at exit.
  void WithDevice(const std::function<void(Device&)>& action, const std::optional<Line>& line = {});
  void Join();
  void ExportEarly();
  // Nothing for memory that the host can touch itself.
  static std::optional<Tensor> DeviceBytes(const void* address, size_t bytes);

  std::recursive_mutex mutex_;
  std::optional<Device> device_;
  int process_ = 0;
  bool several_ranks_ = false;
  bool may_export_early_ = false;
  bool closed_ = false;
  bool stopped_ = false;
};

}  // namespace vnpu::ascendc
