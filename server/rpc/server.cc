#include "server/rpc/server.h"

#include <optional>

#include "server/rpc/directory.h"
#include "server/rpc/front_end.h"

namespace vnpu {

class Server::Parts {
 public:
  explicit Parts(const ServerOptions& options) : context{options} {
    try {
      front_end.emplace(context.options, incarnation, context.stats, directory);
    } catch (...) {
      directory.Shutdown();
      throw;
    }
  }
  ~Parts() {
    directory.Shutdown();
    front_end.reset();
    context.executor.Stop();
  }

  rpc::ServerContext context;
  const std::string incarnation = rpc::RandomName();
  rpc::DeviceDirectory directory{context, incarnation};
  std::optional<rpc::FrontEnd> front_end;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) {}

Server::~Server() = default;

const std::string& Server::address() const { return parts_->front_end->address(); }

const ServerStats& Server::stats() const { return parts_->context.stats; }

std::shared_ptr<grpc::Channel> Server::InProcessChannel() {
  return parts_->front_end->InProcessChannel();
}

void Server::AwaitStopSignal(const std::function<void()>& ready) {
  rpc::Executor::AwaitStopSignal(ready);
}

}  // namespace vnpu
