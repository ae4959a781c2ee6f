#include "client/ascendc/host/runtime.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "client/ascendc/host/settings.h"
#include "client/ascendc/support/address_space.h"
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

// Nothing for memory that the host can touch itself.
std::optional<Tensor> DeviceBytes(const void* address, size_t bytes) {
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

KernelContext NamesIn(const KernelLaunch& launch) {
  const AddressSpace& space = AddressSpace::Get();
  KernelContext names{launch.name};
  for (const KernelLaunch::Parameter& parameter : launch.parameters) {
    const std::optional<AddressSpace::Place> place = space.Locate(parameter.address);
    if (const Allocation* allocation = place ? space.Near(place->position) : nullptr) {
      names.AddParameter(parameter.name, allocation->bytes.allocation,
                         place->position - allocation->start, allocation->bytes.size);
    }
  }
  return names;
}

}  // namespace

Runtime::Runtime(const RunOptions& options) : several_ranks_(options.ranks > 1) {
  LaunchSettings();  // A bad setting is better told now than at the first launch.
  connection_.emplace(ConnectOrEmbed());
  device_.emplace(connection_->Join(options));
}

void Runtime::WithDevice(const std::function<void(Device&)>& action) {
  if (KernelCore::CurrentOrNull() != nullptr) {
    KernelCore::Current().Fault(FindingKind::kIllegalInstruction,
                                "a kernel made a call that only the host can make");
  }
  const std::scoped_lock lock(mutex_);
  if (device_) action(*device_);
}

void Runtime::Export() {
  WithDevice([](Device& device) { device.Export(); });
}

bool Runtime::TryClose() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  if (!device_) return true;
  const absl::Cleanup forget = [this] {
    device_.reset();
    connection_.reset();
  };
  device_->Close();
  return true;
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
      address = space.AddressOf({0, space.Add(tensor, host_visible).start});
    } catch (const ResourceExhausted& error) {
      throw NoMemory(error.what());
    }
  });
  return address;
}

void Runtime::Free(void* address) {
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

void Runtime::Copy(void* to, const void* from, size_t bytes) {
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

void Runtime::Fill(void* to, uint8_t value, size_t bytes) {
  WithDevice([&](Device& device) {
    if (const std::optional<Tensor> target = DeviceBytes(to, bytes)) {
      device.FillWith(*target, value);
    } else {
      std::memset(to, value, bytes);
    }
  });
}

void Runtime::Launch(const KernelLaunch& launch,
                     const std::function<void(const Report&)>& receive) {
  WithDevice([&](Device& device) {
    if (launch.blocks < 1 || launch.blocks > std::numeric_limits<int>::max()) {
      throw InvalidArgument(fmt::format("a launch cannot have {} blocks", launch.blocks));
    }
    const CoreChoice cores = launch.choose_cores();
    LaunchOptions options = LaunchSettings(launch.autosync);
    options.blocks = static_cast<int>(launch.blocks);
    options.kernel = cores.type;
    ForEachHostVisible([&](const Allocation& a) { device.Write(a.bytes, HostBytesOf(a)); });

    const KernelContext names = NamesIn(launch);
    Report report;
    {
      HostView host_view(device);
      const LaunchContext context{ChosenChip(), cores,          options.blocks, launch.line,
                                  names,        several_ranks_, device,         host_view};
      report = device.StartLaunch(options).Run(
          [&](Core& client) { KernelCore(client.issuer(), context).Run(launch.kernel); });
    }
    stopped_ = stopped_ || report.stopped();
    receive(report);
    ForEachHostVisible([&](const Allocation& a) { device.Read(a.bytes, HostBytesOf(a)); });
  });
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
