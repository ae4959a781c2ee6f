#include "server/service/context.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "server/analysis/redundancy/checks.h"

namespace vnpu::service {

void ServerContext::Log(LogLevel level, std::string_view device, std::string_view message) const {
  if (!options.log) return;
  options.log(level, fmt::format("device {}: {}", Printable(device), Printable(message, 1024)));
}

DeviceContext::DeviceContext(ServerContext& server_context, std::string device_name,
                             const v1::DeviceSpec& spec)
    : server(server_context),
      name(std::move(device_name)),
      device(spec, server.options.limits, server.stats.gm_bytes, server.stats.recording_bytes,
             analysis::RedundancyChecks()),
      token_prefix_(fmt::format("{}/{}.", name, RandomName())) {}

std::string DeviceContext::WhyFull() const {
  return fmt::format("the device has {} calls waiting, its limit (--max-parked-calls)",
                     server.options.limits.parked_calls);
}

DeviceContext::Parking DeviceContext::Park() {
  if (full()) throw ResourceExhausted(WhyFull());
  return ParkEvenIfFull();
}

DeviceContext::Parking DeviceContext::ParkEvenIfFull() {
  ++parked_;
  ++server.stats.parked_calls;
  return {this, [](DeviceContext* context) {
            --context->parked_;
            --context->server.stats.parked_calls;
          }};
}

void DeviceContext::OnCancel(Call& call, Strand::Task task) const {
  call.OnCancel([weak = std::weak_ptr(strand), task = std::move(task)] {
    if (const auto alive = weak.lock()) alive->DispatchUnlessStopped(task);
  });
}

std::string DeviceContext::Token(std::string_view suffix) const {
  return token_prefix_ + std::string(suffix);
}

std::string_view DeviceContext::SuffixOf(std::string_view token) const {
  if (!token.starts_with(token_prefix_)) {
    throw NotFound(fmt::format(
        "'{}' is no client or member of device '{}'; the device may be a new one, or the server "
        "restarted",
        token, name));
  }
  return token.substr(token_prefix_.size());
}

}  // namespace vnpu::service
