#include "server/rpc/retries.h"

namespace vnpu::rpc {
namespace {

constexpr size_t kRememberedResponses = 1024;
// Only reads have longer answers, and those may be repeated.
constexpr size_t kMaxResponseBytes = 512;

}  // namespace

class Retries::RememberedCall : public Call {
 public:
  RememberedCall(Retries& retries, uint64_t number, CallPtr call)
      : retries_(retries), number_(number), call_(std::move(call)) {}

  const std::string& method() const override { return call_->method(); }
  const Message& request() const override { return call_->request(); }
  std::string peer() const override { return call_->peer(); }
  void Reply(const Message& response) override {
    if (response.ByteSizeLong() <= kMaxResponseBytes) {
      auto& responses = retries_.responses_;
      if (responses.size() == kRememberedResponses) responses.pop_front();
      responses.emplace_back(number_, response.New()).second->CopyFrom(response);
    }
    call_->Reply(response);
  }
  // A refused operation has changed nothing, so it may be tried again.
  void Fail(const Error& error) override { call_->Fail(error); }
  void OnCancel(std::function<void()> hook) override { call_->OnCancel(std::move(hook)); }

 private:
  Retries& retries_;
  uint64_t number_;
  CallPtr call_;
};

CallPtr Retries::Screen(const CallPtr& call, uint64_t number) {
  if (number == 0) return call;
  for (const auto& [known, response] : responses_) {
    if (known != number) continue;
    call->Reply(*response);
    return nullptr;
  }
  return std::make_shared<RememberedCall>(*this, number, call);
}

}  // namespace vnpu::rpc
