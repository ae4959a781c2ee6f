#include "client/lib/pacer.h"

#include <chrono>
#include <utility>

namespace vnpu {
namespace {

constexpr auto kTick = std::chrono::microseconds(700);

}  // namespace

Pacer::~Pacer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Pacer::Add(Client& client) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread(&Pacer::Run, this);
  clients_.push_back(&client);
  if (std::exchange(idle_, false)) wake_.notify_one();
}

void Pacer::Remove(Client& client) {
  const std::lock_guard lock(mutex_);
  std::erase(clients_, &client);
}

void Pacer::Run() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    idle_ = clients_.empty();
    wake_.wait(lock, [&] { return stopping_ || !idle_; });
    wake_.wait_for(lock, kTick, [&] { return stopping_; });
    std::erase_if(clients_, [](Client* client) { return !client->Tick(); });
  }
}

}  // namespace vnpu
