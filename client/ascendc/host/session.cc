#include "client/ascendc/host/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "client/ascendc/host/probe.h"
#include "client/ascendc/host/settings.h"
#include "client/ascendc/host/verdict.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/traps.h"
#include "vnpu/embed.h"

namespace vnpu::ascendc {
namespace {

std::span<std::byte> HostBytesOf(const Allocation& allocation) {
  return {AddressSpace::Get().AddressOf({0, allocation.start}),
          static_cast<size_t>(allocation.bytes.size)};
}

template <typename Action>
void ForEachHostVisible(Action action) {
  for (const auto& [start, allocation] : AddressSpace::Get().allocations()) {
    if (allocation.host_visible) action(allocation);
  }
}

}  // namespace

Session& Session::Get() {
  static Session& session = *new Session;  // Static objects may free memory after it is closed.
  return session;
}

void Session::WithDevice(const std::function<void(Device&)>& action,
                         const std::optional<Line>& line) {
  if (KernelCore::CurrentOrNull() != nullptr) {
    KernelCore::Current().Fault(FindingKind::kIllegalInstruction,
                                "a kernel made a call that only the host can make");
  }
  const std::scoped_lock lock(mutex_);
  if (closed_) return;
  try {
    if (!device_) Join();
  } catch (const Error& error) {
    closed_ = true;
    Quit(error);
  }
  try {
    action(*device_);
  } catch (const Error& error) {
    Quit(error, error.code() == ErrorCode::kUnavailable ? std::nullopt : line);
  }
}

void Session::Join() {
  const RunOptions options = RunSettings();
  LaunchSettings();  // A bad setting is better told now than at the first launch.
  device_.emplace(ConnectOrEmbed().Join(options));
  several_ranks_ = options.ranks > 1;
  may_export_early_ = std::ranges::none_of(
      std::array{options.record_file, options.html_file, options.trace_file}, IsStream);
  process_ = getpid();
  InstallTraps();
  std::atexit([] { Get().Close(); });
}

// The host may well abort over wrong results before it exits.
void Session::ExportEarly() {
  if (!std::exchange(may_export_early_, false)) return;
  try {
    device_->Export();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // Close tries again, and tells.
  }
}

void Session::Close() {
  // A kernel that calls exit() leaves its launch holding the lock.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || closed_ || getpid() != process_) return;
  closed_ = true;
  // The report comes last, when all that can fail the program is known.
  const std::function<void()> steps[] = {[&] { device_->Close(); }, WriteReportFile};
  for (const std::function<void()>& step : steps) {
    try {
      step();
    } catch (const Error& error) {
      Complain(error);
    }
  }
  device_.reset();
}

void* Session::Allocate(size_t bytes, bool host_visible) {
  constexpr size_t kBlock = 32;
  if (bytes > std::numeric_limits<int64_t>::max() / 2) {
    throw NoMemory(fmt::format("{} bytes are more than any device has", bytes));
  }
  void* address = nullptr;
  WithDevice([&](Device& device) {
    try {
      const Tensor tensor =
          device.Allocate(DataType::kUint8, (bytes + kBlock - 1) / kBlock * kBlock + kBlock, {},
                          host_visible ? vnpu::Fill::kZero : vnpu::Fill::kUninitialized);
      AddressSpace& space = AddressSpace::Get();
      address = space.AddressOf({0, space.Add(tensor, host_visible).start});
    } catch (const ResourceExhausted& error) {
      throw NoMemory(error.what());
    }
  });
  return address;
}

void Session::Free(void* address) {
  WithDevice([&](Device& device) {
    AddressSpace& space = AddressSpace::Get();
    const std::optional<AddressSpace::Place> place = space.Locate(address);
    const Allocation* allocation = place ? space.Near(place->position) : nullptr;
    if (allocation == nullptr || allocation->start != place->position) {
      throw BadCall("the address is not the start of a device allocation, or was freed before");
    }
    device.Free(allocation->bytes);
    space.Remove(*allocation);
  });
}

std::optional<Tensor> Session::DeviceBytes(const void* address, size_t bytes) {
  if (address == nullptr) throw BadCall("an address is null");
  const AddressSpace& space = AddressSpace::Get();
  const std::optional<AddressSpace::Place> place = space.Locate(address);
  if (!place) return std::nullopt;
  const Allocation* allocation = space.Near(place->position);
  if (allocation == nullptr) throw BadCall("the device address is in no allocation; was it freed?");
  const int64_t offset = place->position - allocation->start;
  const int64_t size = allocation->bytes.size;
  if (offset < 0 || offset > size || bytes > static_cast<size_t>(size - offset)) {
    throw BadCall(fmt::format("{} bytes at offset {} do not fit in a device allocation of {}",
                              bytes, offset, size));
  }
  if (allocation->host_visible) return std::nullopt;
  return allocation->bytes.Slice(offset, offset + bytes);
}

void Session::Copy(void* to, const void* from, size_t bytes) {
  WithDevice([&](Device& device) {
    const std::optional<Tensor> target = DeviceBytes(to, bytes);
    const std::optional<Tensor> source = DeviceBytes(from, bytes);
    if (target && source) {
      std::vector<std::byte> staging(bytes);
      device.Read(*source, staging);
      device.Write(*target, staging);
    } else if (target) {
      device.Write(*target, {static_cast<const std::byte*>(from), bytes});
    } else if (source) {
      device.Read(*source, {static_cast<std::byte*>(to), bytes});
    } else {
      std::memmove(to, from, bytes);
    }
  });
}

void Session::Fill(void* to, uint8_t value, size_t bytes) {
  WithDevice([&](Device& device) {
    if (const std::optional<Tensor> target = DeviceBytes(to, bytes)) {
      device.FillWith(*target, value);
    } else {
      std::memset(to, value, bytes);
    }
  });
}

void Session::Launch(int64_t blocks, const std::function<void()>& kernel, Line line) {
  const auto run = [&](Device& device) {
    if (blocks < 1 || blocks > std::numeric_limits<int>::max()) {
      throw InvalidArgument(fmt::format("a launch cannot have {} blocks", blocks));
    }
    LaunchOptions options = LaunchSettings();
    options.blocks = static_cast<int>(blocks);
    const CoreChoice cores = ProbeKernel(kernel, line);
    options.kernel = cores.type;
    ForEachHostVisible([&](const Allocation& a) { device.Write(a.bytes, HostBytesOf(a)); });

    Report report;
    {
      HostView host_view(device);
      const LaunchContext context{ChosenChip(),   cores,  options.blocks, line,
                                  several_ranks_, device, host_view};
      report = device.StartLaunch(options).Run(
          [&](Core& client) { KernelCore(client.issuer(), context).Run(kernel); });
    }
    stopped_ = stopped_ || report.stopped();
    AddToVerdict(report);
    if (report.HasErrors()) ExportEarly();
    ForEachHostVisible([&](const Allocation& a) { device.Read(a.bytes, HostBytesOf(a)); });
  };
  WithDevice(run, line);
}

bool Session::TakeStopped() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(stopped_, false);
}

bool Session::AwaitHostAccess(int64_t position) {
  const std::scoped_lock lock(mutex_);
  const Allocation* allocation = AddressSpace::Get().Near(position);
  return allocation != nullptr && allocation->host_visible && position >= allocation->start &&
         position < allocation->end();
}

}  // namespace vnpu::ascendc
