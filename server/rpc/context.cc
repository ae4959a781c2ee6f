#include "server/rpc/context.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <random>

#include "common/base/text.h"
#include "server/analysis/redundancy/checks.h"

namespace vnpu::rpc {

void ServerContext::Log(Level level, std::string_view device, std::string_view message) const {
  if (options.listen.empty()) return;
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn};
  if (!spdlog::should_log(kLevels[static_cast<int>(level)])) return;
  spdlog::log(kLevels[static_cast<int>(level)], "device {}: {}", Printable(device),
              Printable(message, 1024));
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

std::string_view DeviceOfToken(std::string_view token) {
  const size_t slash = token.rfind('/');
  return slash == std::string_view::npos ? "" : token.substr(0, slash);
}

std::string RandomName() {
  std::random_device random;
  return fmt::format("{:08x}{:04x}", random(), random() & 0xffff);
}

Duration DurationOf(bool is_set, const google::protobuf::Duration& value, Duration fallback,
                    std::string_view field) {
  if (!is_set) return fallback;
  if (value.seconds() < 0 || value.nanos() < 0) {
    throw InvalidArgument(fmt::format("{} is negative; it must be zero or more", field));
  }
  // Any longer, and a time point could overflow.
  constexpr int64_t kCentury = int64_t{100} * 365 * 24 * 3600;
  return std::chrono::seconds(std::min(value.seconds(), kCentury)) + Duration(value.nanos());
}

std::string Describe(Duration duration) {
  return fmt::format("{:g} s", std::chrono::duration<double>(duration).count());
}

}  // namespace vnpu::rpc
