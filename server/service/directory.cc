#include "server/service/directory.h"

#include <fmt/core.h>

#include <latch>

#include "common/base/text.h"
#include "common/isa/level.h"
#include "server/service/job.h"

namespace vnpu::service {
namespace {

constexpr char kDefaultDevice[] = "default";
constexpr char kShuttingDown[] = "the server is shutting down";
constexpr size_t kMaxNameBytes = 200;

void CheckName(const std::string& name) {
  if (Printable(name, kMaxNameBytes) == name) return;
  throw InvalidArgument(
      fmt::format("device must be printable, and at most {} bytes", kMaxNameBytes));
}

}  // namespace

DeviceDirectory::DeviceDirectory(ServerContext& server, std::string incarnation)
    : server_(server), incarnation_(std::move(incarnation)) {
  CreateDefault();
}

void DeviceDirectory::CreateDefault() {
  const ServiceOptions& options = server_.options;
  if (options.blocks < 1) throw InvalidArgument("blocks must be 1 or more");
  v1::LaunchSpec launch;
  launch.set_blocks(options.blocks);
  launch.set_kernel(options.kernel);
  ServedDevice::Setup setup{.name = kDefaultDevice, .permanent_launch = &launch};
  setup.spec.set_chip(options.chip);
  // The blocks of an open launch all run at once, even on a chip with fewer cores.
  setup.spec.set_cores(options.blocks);
  Create(setup, false);
}

DeviceDirectory::DevicePtr DeviceDirectory::Find(std::string_view name) {
  const std::lock_guard lock(mutex_);
  if (shut_down_) throw Unavailable(kShuttingDown);
  const auto found = devices_.find(name.empty() ? kDefaultDevice : name);
  if (found == devices_.end()) throw NotFound(fmt::format("there is no device '{}'", name));
  return found->second;
}

DeviceDirectory::DevicePtr DeviceDirectory::Create(ServedDevice::Setup setup, bool may_exist) {
  if (setup.name.empty()) setup.name = "device-" + RandomName();
  CheckName(setup.name);
  const std::lock_guard lock(mutex_);
  if (shut_down_) throw Unavailable(kShuttingDown);
  if (const auto found = devices_.find(setup.name); found != devices_.end()) {
    if (may_exist) return found->second;
    throw AlreadyExists(fmt::format("device '{}' exists already", setup.name));
  }
  return Add(std::move(setup));
}

DeviceDirectory::DevicePtr DeviceDirectory::NextUnnamedRun(const v1::JoinRunRequest& request,
                                                           uint64_t after) {
  const std::string point = MeetingPointOf(request);
  std::string name = DeviceNameFor(request);
  CheckName(name);
  const std::lock_guard lock(mutex_);
  if (shut_down_) throw Unavailable(kShuttingDown);
  const auto next = unnamed_runs_.upper_bound({point, after});
  if (next != unnamed_runs_.end() && next->first.first == point) return next->second;
  while (devices_.contains(name)) name += fmt::format("-{}", last_serial_);
  DevicePtr device = Add({name, request.spec(), &request});
  unnamed_runs_[{point, device->serial()}] = device;
  return device;
}

void DeviceDirectory::PassOn(const CallPtr& join, const ServedDevice& device) {
  NextUnnamedRun(join->As<v1::JoinRunRequest>(), device.serial())->Handle(join);
}

DeviceDirectory::DevicePtr DeviceDirectory::Add(ServedDevice::Setup setup) {
  // The default device does not count.
  if (setup.permanent_launch == nullptr && std::ssize(devices_) > server_.options.limits.devices) {
    throw ResourceExhausted(fmt::format("the server has {} devices, its limit (--max-devices)",
                                        server_.options.limits.devices));
  }
  setup.serial = ++last_serial_;
  DevicePtr device = ServedDevice::Make(server_, *this, setup);
  devices_.emplace(setup.name, device);
  ++server_.stats.devices;
  return device;
}

void DeviceDirectory::Remove(const ServedDevice& device) {
  {
    const std::lock_guard lock(mutex_);
    devices_.erase(device.name());
    std::erase_if(unnamed_runs_, [&](const auto& run) { return run.second.get() == &device; });
    --server_.stats.devices;
  }
  // It goes only when it fails, or at shutdown, when this is refused.
  if (device.name() == kDefaultDevice) ErrorFrom([&] { CreateDefault(); });
}

std::vector<DeviceDirectory::DevicePtr> DeviceDirectory::All() {
  const std::lock_guard lock(mutex_);
  std::vector<DevicePtr> all;
  all.reserve(devices_.size());
  for (const auto& [name, device] : devices_) all.push_back(device);
  return all;
}

void DeviceDirectory::List(const CallPtr& call) {
  using Summaries = std::vector<std::optional<v1::DeviceSummary>>;
  const std::vector<DevicePtr> all = All();
  // Each device fills its own place; whichever lets go last sends the reply.
  const std::shared_ptr<Summaries> summaries(new Summaries(all.size()), [call](Summaries* done) {
    v1::ListDevicesResponse response;
    for (auto& summary : *done) {
      if (summary) *response.add_devices() = *std::move(summary);
    }
    delete done;
    call->Reply(response);
  });
  for (size_t i = 0; i < all.size(); ++i) {
    all[i]->Summarise([summaries, i](std::optional<v1::DeviceSummary> summary) {
      (*summaries)[i] = std::move(summary);
    });
  }
}

v1::ServerInfo DeviceDirectory::Info() {
  // Refuses the call at shutdown.
  Find(kDefaultDevice);
  v1::ServerInfo info;
  info.set_version(VNPU_VERSION);
  info.set_incarnation(incarnation_);
  info.set_max_message_bytes(server_.options.limits.message_bytes);
  info.set_instruction_level(kInstructionLevel);
  info.set_max_allocations(server_.options.limits.allocations);
  return info;
}

void DeviceDirectory::Serve(const CallPtr& call) {
  switch (call->method().id) {
    case Method::kGetServerInfo:
      return call->Reply(Info());
    case Method::kListDevices:
      return List(call);
    case Method::kCreateDevice: {
      const auto& request = call->As<v1::CreateDeviceRequest>();
      return Create({request.device(), request.spec()}, false)->Handle(call);
    }
    case Method::kJoinRun: {
      const auto& request = call->As<v1::JoinRunRequest>();
      CheckJoin(request, server_.options.limits);
      if (IsUnnamed(request)) return NextUnnamedRun(request, 0)->Handle(call);
      return Create({DeviceNameFor(request), request.spec(), &request}, true)->Handle(call);
    }
    default:
      return Find(call->method().device_of(call->request()))->Handle(call);
  }
}

void DeviceDirectory::Route(CallPtr call) {
  if (const auto error = ErrorFrom([&] { Serve(call); })) call->Fail(*error);
}

void DeviceDirectory::Route(StreamPtr stream, v1::ExecuteRequest first) {
  const auto error = ErrorFrom([&] {
    if (first.client().empty())
      throw InvalidArgument("client is needed in a stream's first message");
    const DevicePtr device = Find(DeviceOfToken(first.client()));
    device->Handle(stream, std::move(first));
  });
  if (error) stream->Close(error);
}

void DeviceDirectory::Shutdown() {
  {
    const std::lock_guard lock(mutex_);
    shut_down_ = true;
  }
  const std::vector<DevicePtr> all = All();
  const auto retired = std::make_shared<std::latch>(std::ssize(all));
  for (const DevicePtr& device : all) {
    device->Shutdown(Unavailable(kShuttingDown), [retired] { retired->count_down(); });
  }
  retired->wait();
}

}  // namespace vnpu::service
