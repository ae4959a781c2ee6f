#include "client/embed/direct_stream.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "server/service/guest.h"

namespace vnpu {
namespace {

using Help = service::Guest::Help;

// A core that polls and serves itself never sleeps, and keeps its processor from the core that it
// waits for. So one in this many answers is left to a worker.
constexpr unsigned kAnswersBetweenRests = 16;

// What lies between a client and the service: batches one way, and an answer or the end the other.
// The service may hold it for longer than the client. The listener is never called under the lock.
class Conduit final : public service::Stream {
 public:
  void Listen(Listener listener) override {
    std::unique_lock lock(mutex_);
    listener_ = std::move(listener);
    const bool is_broken = broken_;
    lock.unlock();
    if (is_broken) listener_.on_broken();
  }

  void Read() override {
    std::unique_lock lock(mutex_);
    wants_batch_ = unread_.empty();
    if (wants_batch_) return;
    v1::ExecuteRequest batch = std::move(unread_.front());
    unread_.pop_front();
    unread_bytes_ -= ExecuteStream::WeightOf(batch);
    const bool wakes_client = awaits_room_ && HasAmpleRoom();
    lock.unlock();
    if (wakes_client) changed_.notify_one();
    listener_.on_request(std::move(batch));
  }

  void Write(v1::ExecuteResponse response) override {
    Tell([&] {
      answer_ = std::move(response);
      answered_ = true;
    });
  }

  void Close(std::optional<Error> error) override {
    Tell([&] {
      failure_ = ExecuteStream::FailureAfter(error);
      closed_ = answered_ = true;
      unread_.clear();
      unread_bytes_ = 0;
    });
  }

  // The rest is for the client.
  void Offer(v1::ExecuteRequest batch) {
    std::unique_lock lock(mutex_);
    if (closed_) return;
    if (std::exchange(wants_batch_, false)) {
      lock.unlock();
      return listener_.on_request(std::move(batch));
    }
    unread_bytes_ += ExecuteStream::WeightOf(batch);
    unread_.push_back(std::move(batch));
  }

  void Break() {
    std::unique_lock lock(mutex_);
    broken_ = true;
    const bool is_heard = listener_.on_broken && !closed_;
    lock.unlock();
    if (is_heard) listener_.on_broken();
  }

  void AwaitRoom() {
    std::unique_lock lock(mutex_);
    awaits_room_ = true;
    changed_.wait(lock, [&] { return HasAmpleRoom(); });
    awaits_room_ = false;
  }

  // Nothing if the stream was closed instead.
  std::optional<v1::ExecuteResponse> AwaitAnswer() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return answered_.load(); });
    answered_ = closed_.load();
    return std::exchange(answer_, std::nullopt);
  }

  size_t unread_bytes() const { return unread_bytes_; }
  const std::atomic<bool>& answered() const { return answered_; }
  bool closed() const { return closed_; }
  // Once it is closed.
  const Error& failure() const { return *failure_; }

 private:
  // Enough to be worth waking the client.
  bool HasAmpleRoom() const { return unread_bytes_ <= ExecuteStream::kMaxUntakenBytes / 2; }

  template <typename Change>
  void Tell(Change change) {
    {
      const std::lock_guard lock(mutex_);
      if (closed_) return;
      change();
    }
    changed_.notify_one();
  }

  std::mutex mutex_;  // Guards every change below.
  std::condition_variable changed_;
  Listener listener_;  // Set once, before the first Read.
  std::deque<v1::ExecuteRequest> unread_;
  std::atomic<size_t> unread_bytes_ = 0;
  bool wants_batch_ = false;
  bool awaits_room_ = false;
  bool broken_ = false;
  std::optional<v1::ExecuteResponse> answer_;
  std::optional<Error> failure_;
  std::atomic<bool> answered_ = false;  // Or closed.
  std::atomic<bool> closed_ = false;
};

class DirectStream final : public ExecuteStream {
 public:
  DirectStream(service::Router& router, std::string client)
      : router_(router), client_(std::move(client)) {}

  ~DirectStream() override {
    const service::Guest guest(Help::kNone, conduit_->answered());
    conduit_->Break();
  }

  void Send(v1::ExecuteRequest batch) override {
    const service::Guest guest(HelpWith(batch), conduit_->answered());
    if (std::exchange(is_open_, true)) return conduit_->Offer(std::move(batch));
    batch.set_client(client_);
    router_.Route(conduit_, std::move(batch));
  }

  bool Poll() override { return conduit_->unread_bytes() == 0; }
  bool Settle() override { return Poll(); }
  bool has_room() const override { return conduit_->unread_bytes() <= kMaxUntakenBytes; }

  void AwaitRoom() override {
    if (!has_room()) conduit_->AwaitRoom();
    if (failed()) ThrowFailure();
  }

  v1::ExecuteResponse AwaitAnswer() override {
    std::optional<v1::ExecuteResponse> answer = conduit_->AwaitAnswer();
    if (!answer) ThrowFailure();
    return *std::move(answer);
  }

  bool failed() const override { return conduit_->closed(); }
  void ThrowFailure() const override {
    ThrowError(conduit_->failure().code(), service::StatusMessage(conduit_->failure().what()));
  }

 private:
  Help HelpWith(const v1::ExecuteRequest& batch) {
    if (batch.finish()) return Help::kUntilAnswered;
    if (batch.await() == v1::ExecuteRequest::NOTHING) return Help::kShortTasks;
    return ++answers_ % kAnswersBetweenRests == 0 ? Help::kNone : Help::kUntilAnswered;
  }

  service::Router& router_;
  const std::string client_;
  const std::shared_ptr<Conduit> conduit_ = std::make_shared<Conduit>();
  bool is_open_ = false;
  unsigned answers_ = 0;
};

}  // namespace

std::unique_ptr<ExecuteStream> OpenDirectStream(service::Router& router, std::string client) {
  return std::make_unique<DirectStream>(router, std::move(client));
}

}  // namespace vnpu
