#include "client/embed/direct_call.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "server/service/guest.h"

namespace vnpu {
namespace {

using service::Message;

// Its caller waits until it is answered, so it is never cancelled. Messages are merged into empty
// ones, since CopyFrom may first search them by reflection.
class DirectCall final : public service::Call {
 public:
  // The service may look at a request after it has answered, so that is copied.
  DirectCall(const service::MethodInfo& method, const Message& request, Message& response,
             LentBytes lent)
      : method_(method), request_(method.new_request()), response_(response), lent_(lent) {
    request_->MergeFrom(request);
  }

  const service::MethodInfo& method() const override { return method_; }
  const Message& request() const override { return *request_; }
  std::span<const std::byte> source() const override { return lent_.source; }
  std::span<std::byte> destination() const override { return lent_.destination; }
  void DropRequest() override { request_.reset(); }
  std::string peer() const override { return "this process"; }
  void Reply(const Message& response) override {
    Answer([&] {
      response_.Clear();
      response_.MergeFrom(response);
    });
  }
  void Fail(const Error& error) override {
    Answer([&] { error_ = error; });
  }
  void OnCancel(std::function<void()> /*hook*/) override {}

  const std::atomic<bool>& answered() const { return answered_; }

  void Await() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return answered_.load(); });
    if (error_) ThrowError(error_->code(), service::StatusMessage(error_->what()));
  }

 private:
  template <typename Keep>
  void Answer(Keep keep) {
    {
      const std::lock_guard lock(mutex_);
      if (answered_) return;
      keep();
      answered_ = true;
    }
    changed_.notify_one();
  }

  const service::MethodInfo& method_;
  std::unique_ptr<Message> request_;
  Message& response_;
  const LentBytes lent_;

  std::mutex mutex_;  // Guards the answer.
  std::condition_variable changed_;
  std::optional<Error> error_;
  std::atomic<bool> answered_ = false;
};

}  // namespace

void CallDirectly(service::Router& router, const service::MethodInfo& method,
                  const Message& request, Message& response, LentBytes lent) {
  const auto call = std::make_shared<DirectCall>(method, request, response, lent);
  {
    const service::Guest guest(service::Guest::Help::kUntilAnswered, call->answered());
    router.Route(call);
  }
  call->Await();
}

}  // namespace vnpu
