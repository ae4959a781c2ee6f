#include "client/lib/device_link.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <random>
#include <vector>

#include "client/lib/exports.h"
#include "client/lib/job.h"
#include "common/base/text.h"

namespace vnpu {
namespace {

uint64_t RandomNumber() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>()(random);
}

std::string Nonce() { return fmt::format("{:016x}{:016x}", RandomNumber(), RandomNumber()); }

template <typename Request>
void AskForLease(const Transport& transport, Request& request) {
  if (transport.embedded()) return;
  SetDuration(*request.mutable_lease(), transport.lease());
  request.set_sends_heartbeats(true);
}

}  // namespace

std::string DeviceLink::ThisProcess() {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  return fmt::format("{} (pid {})", Printable(host), getpid());
}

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
  request.set_host(host_);
  request.set_nonce(Nonce());
  if (options.timeout) SetDuration(*request.mutable_timeout(), *options.timeout);
  DescribeJob(options, request);
  AskForLease(*transport_, request);
  const auto response = transport_->Call<v1::JoinRunResponse>("JoinRun", request);
  options_.device = response.device();
  member_ = response.member();
  heartbeat_.emplace(*transport_, member_);
  try {
    if (options.rank == 0) CheckExports(options);
  } catch (const Error& error) {
    // Only a member can tell the other ranks not to wait.
    Leave(error.what());
    throw;
  }
}

DeviceLink::DeviceLink(std::shared_ptr<Transport> transport, const std::string& name)
    : transport_(std::move(transport)), steps_(RandomNumber()) {
  v1::DeviceRequest request;
  request.set_device(Printable(name));
  const auto state = transport_->Call<v1::DeviceState>("GetState", request);
  options_.device = state.summary().name();
  options_.chip = state.summary().chip();
  heartbeat_.emplace(*transport_, member_);
}

void DeviceLink::CheckMembership() const {
  if (member_.empty()) return;
  v1::RenewRequest request;
  request.set_holder(member_);
  try {
    transport_->Call<v1::Done>("Renew", request);
  } catch (const NotFound&) {
    throw Aborted(fmt::format(
        "the server has given this process up, and its run on device '{}' is over: the process "
        "was frozen or cut off past its lease (VNPU_LEASE), or the device was freed or left idle",
        options_.device));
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
  if (!transport_->embedded()) request.set_nonce(Nonce());
  AskForLease(*transport_, request);
  request.set_host(host_);
  std::string client = Call<v1::AttachResponse>("Attach", request).client();
  // In a run, the rank's lease covers its clients.
  if (member_.empty()) heartbeat_->Add(client);
  return client;
}

void DeviceLink::Forget(const std::string& client) { heartbeat_->Remove(client); }

void DeviceLink::Export() const {
  if (options_.rank == 0) AsMember([&] { WriteExports(*transport_, options_); });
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
  heartbeat_->Remove(member_);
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
