#include "client/lib/device_link.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <vector>

#include "client/lib/exports.h"
#include "common/base/text.h"

namespace vnpu {
namespace {

// Heartbeats also let gRPC answer the server's pings while every other thread computes.
constexpr Duration kLongestBeat = std::chrono::milliseconds(500);
constexpr int kBeatsInALease = 5;

uint64_t RandomNumber() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>()(random);
}

std::string Nonce() { return fmt::format("{:016x}{:016x}", RandomNumber(), RandomNumber()); }

std::string ThisProcess() {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  return fmt::format("{} (pid {})", Printable(host), getpid());
}

}  // namespace

DeviceLink::DeviceLink(std::shared_ptr<Transport> transport, const RunOptions& options)
    : transport_(std::move(transport)), options_(options) {
  if (options.ranks < 1 || options.rank < 0 || options.rank >= options.ranks) {
    throw InvalidArgument(fmt::format("rank {} of {} does not exist: ranks count from 0",
                                      options.rank, options.ranks));
  }
  if (options.ranks > 1 && transport_->embedded()) {
    throw InvalidArgument(fmt::format(
        "{} ranks need a server to meet on; give its address with --server or VNPU_SERVER",
        options.ranks));
  }
  if (options.cores < 0) throw InvalidArgument("cores cannot be negative");
  if (Printable(options.device) != options.device)
    throw InvalidArgument("the device's name must be printable");
  v1::JoinRunRequest request;
  request.set_device(options.device);
  request.mutable_spec()->set_chip(Printable(options.chip));
  request.mutable_spec()->set_cores(options.cores);
  request.mutable_spec()->set_record(WantsExports(options));
  request.set_rank(options.rank);
  request.set_ranks(options.ranks);
  request.set_fingerprint(Printable(options.fingerprint));
  request.set_host(ThisProcess());
  request.set_nonce(Nonce());
  if (!transport_->embedded()) SetDuration(*request.mutable_lease(), transport_->lease());
  const auto response = transport_->Call<v1::JoinRunResponse>("JoinRun", request);
  options_.device = response.device();
  member_ = response.member();
  try {
    if (options.rank == 0) CheckExports(options);
  } catch (const Error& error) {
    // Only a member can tell the other ranks not to wait.
    Leave(error.what());
    throw;
  }
  lease_holders_.insert(member_);
  StartHeartbeat();
}

DeviceLink::DeviceLink(std::shared_ptr<Transport> transport, const std::string& name)
    : transport_(std::move(transport)), steps_(RandomNumber()) {
  v1::DeviceRequest request;
  request.set_device(Printable(name));
  const auto state = transport_->Call<v1::DeviceState>("GetState", request);
  options_.device = state.summary().name();
  options_.chip = state.summary().chip();
  StartHeartbeat();
}

DeviceLink::~DeviceLink() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (heartbeat_.joinable()) heartbeat_.join();
}

void DeviceLink::StartHeartbeat() {
  if (!transport_->embedded()) heartbeat_ = std::thread(&DeviceLink::Beat, this);
}

void DeviceLink::Beat() {
  const Duration lease = transport_->lease();
  const Duration period =
      lease == Duration::zero() ? kLongestBeat : std::min(kLongestBeat, lease / kBeatsInALease);
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, period, [&] { return stopping_; })) {
    const std::set<std::string> holders = lease_holders_;
    lock.unlock();
    for (const std::string& holder : holders) {
      v1::RenewRequest request;
      request.set_holder(holder);
      transport_->Notify("Renew", request, 2 * kLongestBeat);
    }
    lock.lock();
  }
}

std::string DeviceLink::Attach(uint32_t launch, const Role& role) {
  v1::AttachRequest request;
  request.set_device(options_.device);
  request.set_launch(launch);
  request.set_core(role.core);
  request.set_core_kind(static_cast<v1::CoreKind>(role.kind));
  request.set_pipe(static_cast<v1::Pipe>(role.pipe));
  request.set_member(member_);
  if (!transport_->embedded()) {
    request.set_nonce(Nonce());
    SetDuration(*request.mutable_lease(), transport_->lease());
  }
  request.set_host(ThisProcess());
  std::string client = transport_->Call<v1::AttachResponse>("Attach", request).client();
  // In a run, the rank's lease covers its clients.
  if (member_.empty()) {
    const std::lock_guard lock(mutex_);
    lease_holders_.insert(client);
  }
  return client;
}

void DeviceLink::Forget(const std::string& client) {
  const std::lock_guard lock(mutex_);
  lease_holders_.erase(client);
}

void DeviceLink::Export() const {
  if (options_.rank == 0) WriteExports(*transport_, options_);
}

void DeviceLink::Close() {
  if (leaving_.exchange(true)) return;
  try {
    Export();
  } catch (...) {
    Leave("");
    throw;
  }
  Leave("");
}

void DeviceLink::Refuse(const std::string& reason) {
  if (leaving_.exchange(true)) return;
  try {
    Export();
  } catch (const Error& error) {
    // The caller is about to report the refusal, which this must not replace.
    std::fprintf(stderr, "vnpu: %s\n", error.what());
  }
  Leave(reason);
}

void DeviceLink::Leave(const std::string& refusal) {
  if (member_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    lease_holders_.erase(member_);
  }
  v1::LeaveRunRequest request;
  request.set_member(member_);
  request.set_refusal(PrintableLines(refusal, 1900));
  try {
    transport_->Call<v1::Done>("LeaveRun", request);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The run or the server is gone already, and there is nothing left to leave.
  }
}

}  // namespace vnpu
