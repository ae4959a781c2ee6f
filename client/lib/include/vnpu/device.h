#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "vnpu/core.h"
#include "vnpu/number.h"
#include "vnpu/options.h"
#include "vnpu/report.h"
#include "vnpu/tensor.h"

namespace vnpu {

class DeviceLink;
class KeptThreads;

// One launch on a device. Any thread may attach.
class Launch {
 public:
  // Takes a core or a pipe; returns once its block has a physical core.
  Core Attach(const Role& role) const;

  // Runs `body` for this rank's share of the roster, each client on a thread, and waits for the
  // report. A body that throws Aborted just ends; any other exception ends the run for all ranks
  // and is thrown from here.
  Report Run(const std::function<void(Core&)>& body) const;

  // Waits until every client has finished or is stuck.
  Report AwaitReport() const;
  // Finishes all clients now.
  Report End() const;
  // Stops the launch with a `timeout` finding that says where each core is, under a headline such
  // as "interrupted by SIGINT". Not collective, so any thread may call it, also during Run.
  void Interrupt(const std::string& reason) const;

 private:
  friend class Device;
  friend Report RunOn(KeptThreads& threads, const Launch& launch,
                      const std::function<void(Core&)>& body);

  Launch(std::shared_ptr<DeviceLink> link, uint32_t number, size_t threads,
         std::vector<Role> share);

  std::shared_ptr<DeviceLink> link_;
  uint32_t number_;
  size_t threads_;  // Enough for all of the share that can be on the chip at once.
  std::vector<Role> share_;
};

enum class Fill { kZero, kUninitialized };

// The host's side of a device, for one thread at a time. In a run of several ranks its operations
// are collective: every rank makes the same calls, rank 0's take effect, and all get their outcome.
class Device {
 public:
  Device(Device&&) noexcept = default;
  Device& operator=(Device&&) = delete;
  // Closes the device, and says on stderr if that fails.
  ~Device();

  const std::string& name() const;

  Tensor Allocate(DataType type, int64_t size, const std::string& name = {},
                  Fill fill = Fill::kZero);
  Tensor FindAllocation(const std::string& name, DataType type);
  // Throws InvalidArgument for a part of an allocation.
  void Free(const Tensor& allocation);

  // These start at the tensor's first element, and move as many bytes as the span has. They throw
  // InvalidArgument if the tensor has fewer.
  void Write(const Tensor& to, std::span<const std::byte> bytes);
  void Read(const Tensor& from, std::span<std::byte> bytes);
  // Like Read, but not collective, so any thread of any rank may call it during a launch.
  void Peek(const Tensor& from, std::span<std::byte> bytes) const;

  void FillWith(const Tensor& to, Number value);
  std::vector<double> ReadValues(const Tensor& from);
  // Gives an `expect-failed` finding unless every element holds `value`.
  Report Expect(const Tensor& tensor, Number value, const std::vector<std::string>& allow = {},
                Where where = std::source_location::current());

  Launch StartLaunch(const LaunchOptions& options);
  // The launch that another process started, to attach to.
  Launch CurrentLaunch();

  // Ends the run for all ranks: their host operations throw InvalidArgument with `reason`.
  void Refuse(const std::string& reason);
  // Writes the files that RunOptions asked for, with all that has happened so far.
  void Export() const;
  // The same, and leaves the run.
  void Close();

 private:
  friend class Connection;

  explicit Device(std::shared_ptr<DeviceLink> link);

  std::shared_ptr<DeviceLink> link_;
};

}  // namespace vnpu
