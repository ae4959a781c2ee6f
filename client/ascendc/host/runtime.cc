#include "client/ascendc/host/runtime.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "client/ascendc/host/host_checker.h"
#include "client/ascendc/host/settings.h"
#include "client/ascendc/kernel/gm_mirror.h"
#include "client/ascendc/support/address_space.h"
#include "client/lib/inspect.h"
#include "client/lib/leak_check.h"
#include "client/lib/progress.h"
#include "common/isa/level.h"
#include "vnpu/embed.h"

namespace vnpu::ascendc {
namespace {

std::span<std::byte> HostBytesOf(const Allocation& allocation) {
  return {AddressSpace::Get().AddressOf(allocation.start),
          static_cast<size_t>(allocation.bytes.size)};
}

template <typename Action>
void ForEachHostVisible(Action action) {
  for (const auto& [start, allocation] : AddressSpace::Get().allocations()) {
    if (allocation.host_visible) action(allocation);
  }
}

// Nothing for memory that the host can touch itself.
std::optional<Tensor> DeviceBytes(const void* address, size_t bytes) {
  if (address == nullptr) throw BadCall("an address is null");
  const AddressSpace& space = AddressSpace::Get();
  const std::optional<int64_t> position = space.PositionOf(address);
  if (!position) return std::nullopt;
  const Allocation* allocation = space.Near(*position);
  if (allocation == nullptr) throw BadCall("the device address is in no allocation; was it freed?");
  const int64_t offset = *position - allocation->start;
  const int64_t size = allocation->bytes.size;
  if (offset < 0 || offset > size || bytes > static_cast<size_t>(size - offset)) {
    throw BadCall(fmt::format("{} bytes at offset {} do not fit in a device allocation of {}",
                              bytes, offset, size));
  }
  if (allocation->host_visible) return std::nullopt;
  return allocation->bytes.Slice(offset, offset + bytes);
}

// In pieces that stay in the cache, and in the order that is right where the two overlap.
void CopyWithinDevice(Device& device, const Tensor& to, const Tensor& from) {
  constexpr int64_t kPieceBytes = 256 << 10;
  std::vector<std::byte> staging(std::min(kPieceBytes, from.size));
  for (int64_t done = 0; done < from.size; done += kPieceBytes) {
    const int64_t size = std::min(kPieceBytes, from.size - done);
    const int64_t begin = to.offset > from.offset ? from.size - done - size : done;
    const std::span<std::byte> piece = std::span(staging).first(size);
    device.Read(from.Slice(begin, begin + size), piece);
    device.Write(to.Slice(begin, begin + size), piece);
  }
}

KernelContext NamesIn(const KernelLaunch& launch) {
  const AddressSpace& space = AddressSpace::Get();
  KernelContext names{launch.name};
  for (const KernelLaunch::Parameter& parameter : launch.parameters) {
    const std::optional<int64_t> position = space.PositionOf(parameter.address);
    if (const Allocation* allocation = position ? space.Near(*position) : nullptr) {
      names.AddParameter(parameter.name, allocation->bytes.allocation,
                         *position - allocation->start, allocation->bytes.size);
    }
  }
  return names;
}

}  // namespace

Runtime::Runtime(const RunOptions& options) : checker_(std::make_unique<HostChecker>()) {
  connection_.emplace(ConnectOrEmbed());
  device_.emplace(connection_->Join(options));
}

Runtime::~Runtime() = default;

std::unique_lock<std::recursive_timed_mutex> Runtime::TakeTurn() {
  if (KernelCore::CurrentOrNull() != nullptr) {
    KernelCore::Current().Fault(FindingKind::kIllegalInstruction,
                                "a kernel made a call that only the host can make");
  }
  return std::unique_lock(mutex_);
}

void Runtime::WithDevice(const std::function<void(Device&)>& action) {
  const auto turn = TakeTurn();
  if (device_) action(*device_);
}

void Runtime::Export() {
  WithDevice([](Device& device) { device.Export(); });
}

void Runtime::Close() {
  WithDevice([&](Device& device) {
    const absl::Cleanup forget = [this] {
      device_.reset();
      connection_.reset();
    };
    device.Close();
  });
}

void Runtime::Restart(const RunOptions& options) {
  WithDevice([&](Device& device) {
    AddressSpace& space = AddressSpace::Get();
    std::map<int64_t, std::vector<std::byte>> contents;
    for (const auto& [start, allocation] : space.allocations()) {
      contents[start].resize(allocation.bytes.size);
      device.Read(allocation.bytes, contents[start]);
    }
    std::exception_ptr unwritten_file;
    try {
      device.Close();  // First, since the next may have the same name.
    } catch (const Error&) {
      unwritten_file = std::current_exception();
    }
    checker_ = std::make_unique<HostChecker>();  // The allocations get new numbers.
    Device& next = device_.emplace(connection_.value().Join(options));
    for (const auto& [start, bytes] : contents) {
      const Tensor tensor = next.Allocate(DataType::kUint8, std::ssize(bytes));
      next.Write(tensor, bytes);
      space.Rebind(start, tensor);
    }
    if (unwritten_file) std::rethrow_exception(unwritten_file);
  });
}

bool Runtime::TryAlone(std::chrono::milliseconds patience, const std::function<void()>& action) {
  const std::unique_lock lock(mutex_, patience);
  if (lock) action();
  return lock.owns_lock();
}

void* Runtime::Allocate(size_t bytes, bool host_visible) {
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
      address = space.AddressOf(space.Add(tensor, host_visible).start);
      checker_->Allocated(tensor, static_cast<int64_t>(bytes));
    } catch (const ResourceExhausted& error) {
      throw NoMemory(error.what());
    }
  });
  return address;
}

// A static object may free its memory after the device is closed, which is still no leak.
void Runtime::Free(void* address, Timing timing) {
  const auto turn = TakeTurn();
  AddressSpace& space = AddressSpace::Get();
  const std::optional<int64_t> position = space.PositionOf(address);
  const Allocation* allocation = position ? space.Near(*position) : nullptr;
  if (allocation == nullptr || allocation->start != *position) {
    if (!device_) return;
    throw BadCall("the address is not the start of a device allocation, or was freed before");
  }
  if (device_) device_->Free(allocation->bytes);
  checker_->Freed(allocation->bytes, device_ ? timing : Timing());
  space.Remove(*allocation);
}

void Runtime::Copy(void* to, const void* from, size_t bytes, Timing timing) {
  WithDevice([&](Device& device) {
    const std::optional<Tensor> target = DeviceBytes(to, bytes);
    const std::optional<Tensor> source = DeviceBytes(from, bytes);
    if (target && source) {
      CopyWithinDevice(device, *target, *source);
    } else if (target) {
      device.Write(*target, {static_cast<const std::byte*>(from), bytes});
    } else if (source) {
      device.Read(*source, {static_cast<std::byte*>(to), bytes});
    } else {
      std::memmove(to, from, bytes);
    }
    checker_->Copied(target, source, to, timing);
  });
}

void Runtime::Fill(void* to, uint8_t value, size_t bytes, Timing timing) {
  WithDevice([&](Device& device) {
    if (const std::optional<Tensor> target = DeviceBytes(to, bytes)) {
      device.FillWith(*target, value);
      checker_->Filled(*target, timing);
    } else {
      std::memset(to, value, bytes);
    }
  });
}

void Runtime::Launch(const KernelLaunch& launch, const Receiver& receive) {
  WithDevice([&](Device& device) {
    if (launch.blocks < 1 || launch.blocks > std::numeric_limits<int>::max()) {
      throw InvalidArgument(fmt::format("a launch cannot have {} blocks", launch.blocks));
    }
    launching_ = true;
    const absl::Cleanup over = [this] { launching_ = false; };
    ForEachHostVisible([&](const Allocation& a) { device.Write(a.bytes, HostBytesOf(a)); });
    LaunchResult result = RunCores(device, launch);
    checker_->Launched(NamesIn(launch), launch.line, result.report, launch.timing);
    if (!checker_->findings().empty()) result.report.Merge(checker_->findings().Take());
    stopped_ = stopped_ || result.report.stopped();
    receive(result);
    ForEachHostVisible([&](const Allocation& a) { device.Read(a.bytes, HostBytesOf(a)); });
  });
}

LaunchResult Runtime::RunCores(Device& device, const KernelLaunch& launch) {
  AddressSpace::Get().BeginLaunch();
  const absl::Cleanup over = [] { AddressSpace::Get().EndLaunch(); };
  const CoreChoice cores = launch.choose_cores();  // First: it may fill in the rest of `launch`.
  LaunchOptions options = LaunchSettings(launch.autosync);
  TakeLeakCheck(options);
  options.footprint = launch.timing.kind != Timing::Kind::kAlone || checks_leaks();
  options.blocks = static_cast<int>(launch.blocks);
  options.kernel = cores.type;
  if (InstructionLevelOf(connection_.value()) > kFirstInstructionLevel) {
    options.checks.emplace_back("strict");
  }
  const LaunchContext context{ChosenChip(), cores,           options.blocks,
                              launch.line,  NamesIn(launch), std::make_shared<GmMirror>(device)};

  std::optional<ProgressLine> progress;
  if (shows_progress_) progress.emplace(connection_.value(), device.name());
  const vnpu::Launch started = device.StartLaunch(options);
  return std::make_shared<LaunchThreads>(threads_, started, context, launch.kernel)->Run([&] {
    try {
      if (const char* reason = interruption_) started.Interrupt(reason);
      return GetState(connection_.value(), device.name()).summary().activity() != "running";
    } catch (const Unavailable&) {
      return true;
    } catch (const Error&) {
      return interruption_ != nullptr;
    }
  });
}

StreamClock Runtime::EndOf(Stream stream) {
  const auto turn = TakeTurn();
  return checker_->order().EndOf(stream);
}

void Runtime::StreamWaits(Stream stream, const StreamClock& point) {
  const auto turn = TakeTurn();
  checker_->order().StreamWaits(stream, point);
}

void Runtime::HostWaits(const StreamClock& point) {
  const auto turn = TakeTurn();
  checker_->order().HostWaits(point);
}

void Runtime::HostWaitsForAll() {
  const auto turn = TakeTurn();
  checker_->order().HostWaitsForAll();
}

void Runtime::HostFrees(std::span<const std::byte> memory) {
  const auto turn = TakeTurn();
  checker_->order().HostFrees(memory);
}

void Runtime::FindUnawaitedCopies() {
  const auto turn = TakeTurn();
  checker_->order().HostEnds();
}

bool Runtime::checks_leaks() const { return checker_->leaks() != nullptr; }

void Runtime::FindLeaks() {
  const auto turn = TakeTurn();
  if (checks_leaks()) checker_->leaks()->Finish();
}

void Runtime::HandOverFindings(const Receiver& receive) {
  const auto turn = TakeTurn();
  if (!checker_->findings().empty()) receive({checker_->findings().Take()});
}

bool Runtime::TakeStopped() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(stopped_, false);
}

bool Runtime::AwaitHostAccess(int64_t position) {
  const std::scoped_lock lock(mutex_);
  const Allocation* allocation = AddressSpace::Get().Near(position);
  return allocation != nullptr && allocation->host_visible && position >= allocation->start &&
         position < allocation->end();
}

}  // namespace vnpu::ascendc
