#include "vnpu/embed.h"

#include <algorithm>
#include <stdexcept>

#include "client/embed/direct_call.h"
#include "client/embed/direct_stream.h"
#include "client/lib/transport.h"
#include "server/service/service.h"
#include "server/service/system_memory.h"

namespace vnpu {
namespace {

const service::MethodInfo& MethodNamed(std::string_view name) {
  const auto methods = service::UnaryMethods();
  const auto method = std::ranges::find(methods, name, &service::MethodInfo::name);
  if (method == methods.end()) throw std::logic_error("the service has no such method");
  return *method;
}

class PrivateServer final : public EmbeddedServer {
 public:
  explicit PrivateServer(const ServiceOptions& options)
      : limits_(options.limits), service_(options) {}

  void Call(std::string_view name, const Message& request, Message& response,
            LentBytes lent) override {
    const service::MethodInfo& method = MethodNamed(name);
    const auto bytes = static_cast<int64_t>(request.ByteSizeLong());
    if (const std::optional<Error> refusal =
            service::RefusalOfSize(request, bytes, method.is_bulky, limits_.message_bytes)) {
      ThrowError(refusal->code(), refusal->what());
    }
    CallDirectly(service_.router(), method, request, response, lent);
  }

  std::unique_ptr<ExecuteStream> OpenStream(std::string client) override {
    return OpenDirectStream(service_.router(), std::move(client));
  }

  int64_t max_message_bytes() const override { return limits_.message_bytes; }
  int64_t max_allocations() const override { return limits_.allocations; }

 private:
  const Limits limits_;
  service::Service service_;
};

}  // namespace

Connection Embed() {
  ServiceOptions options{.blocks = 1, .lease = {}, .launch_timeout = {}, .idle_expiry = {}};
  // A program is welcome to most of its own machine. GM is faulted in at once, so with no budget a
  // mistyped size would get the process killed and not refused.
  options.limits.memory = std::make_shared<MemoryBudget>(DefaultMemoryBudget());
  options.limits.device_gm_bytes = options.limits.total_gm_bytes = options.limits.memory->limit();
  return Connection(std::make_shared<Transport>(std::make_unique<PrivateServer>(options)));
}

Connection ConnectOrEmbed(const ConnectOptions& options) {
  return options.server.empty() ? Embed() : Connection(options);
}

}  // namespace vnpu
