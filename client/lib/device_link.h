#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "client/lib/heartbeat.h"
#include "client/lib/transport.h"
#include "vnpu/core.h"
#include "vnpu/options.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {

// This process's hold on one device: its place in the run, and the heartbeat that keeps it.
class DeviceLink {
 public:
  // Joins a run.
  DeviceLink(std::shared_ptr<Transport> transport, const RunOptions& options);
  // Uses a device that exists.
  DeviceLink(std::shared_ptr<Transport> transport, const std::string& name);

  Transport& transport() const { return *transport_; }
  // With the device's real name and chip.
  const RunOptions& options() const { return options_; }

  // A host operation, collective if this is a run. One thread at a time may call it.
  template <typename Response, typename Request>
  Response HostCall(std::string_view method, Request& request, LentBytes lent = {}) {
    request.set_device(options_.device);
    request.mutable_step()->set_member(member_);
    request.mutable_step()->set_number(++steps_);
    return Call<Response>(method, request, lent);
  }
  // Any other call about the device. Any thread may make it.
  template <typename Response>
  Response Call(std::string_view method, const Transport::Message& request,
                LentBytes lent = {}) const {
    return AsMember([&] { return transport_->Call<Response>(method, request, lent); });
  }

  // Any thread may call these. Attach returns the client, whose lease is renewed until Forget.
  std::string Attach(uint32_t launch, const Role& role);
  void Forget(const std::string& client);
  // Has rank 0 write its exports.
  void Export() const;
  // Both export, and leave the run. Only the first call counts.
  // Close throws if an export fails. Refuse ends the run for all ranks.
  void Close();
  void Refuse(const std::string& reason);

 private:
  static std::string ThisProcess();
  void Leave(const std::string& refusal);
  // NotFound would blame the caller's input where it is the whole run that has gone.
  template <typename Action>
  auto AsMember(Action action) const -> decltype(action()) {
    try {
      return action();
    } catch (const NotFound&) {
      CheckMembership();
      throw;
    }
  }
  void CheckMembership() const;

  const std::shared_ptr<Transport> transport_;
  const std::string host_ = ThisProcess();
  RunOptions options_;
  std::string member_;  // Empty outside a run.
  uint64_t steps_ = 0;  // Outside a run it starts at random, to differ from other processes'.

  std::atomic<bool> leaving_ = false;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace vnpu
