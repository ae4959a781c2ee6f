#include "server/service/retries.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vnpu::service {
namespace {

constexpr size_t kRememberedOperations = 1024;
// A longer read is made again, which does no harm.
constexpr size_t kMaxRememberedReadBytes = 512;

}  // namespace

class Retries::RememberedCall : public ForwardedCall {
 public:
  RememberedCall(Retries& retries, uint64_t number, CallPtr call)
      : ForwardedCall(std::move(call)), retries_(retries), number_(number) {}

  // A refused operation has changed nothing, so only a reply is remembered.
  void Reply(const Message& response) override {
    Operation operation{number_, &method()};
    if (method().id != Method::kReadMemory || response.ByteSizeLong() <= kMaxRememberedReadBytes) {
      operation.response.reset(response.New());
      operation.response->CopyFrom(response);
    }
    retries_.Remember(std::move(operation));
    ForwardedCall::Reply(response);
  }

 private:
  Retries& retries_;
  uint64_t number_;
};

const Retries::Operation* Retries::Find(const Call& call, uint64_t number) const {
  const auto known = std::ranges::find(operations_, number, &Operation::number);
  if (known == operations_.end()) return nullptr;
  if (known->method != &call.method()) {
    throw InvalidArgument(fmt::format("step is {}, which was {}; each operation needs its own",
                                      number, known->method->name));
  }
  return &*known;
}

void Retries::Remember(Operation operation) {
  if (operations_.size() == kRememberedOperations) operations_.pop_front();
  operations_.push_back(std::move(operation));
}

CallPtr Retries::Screen(const CallPtr& call, uint64_t number) {
  if (number == 0) return call;
  const Operation* known = Find(*call, number);
  if (known == nullptr) return std::make_shared<RememberedCall>(*this, number, call);
  if (!known->response) return call;
  call->Reply(*known->response);
  return nullptr;
}

uint32_t Retries::LatestLaunch(const Call& call, uint64_t number, uint32_t latest_now) {
  if (number == 0) return latest_now;
  if (const Operation* known = Find(call, number)) return known->latest_launch;
  Remember({.number = number, .method = &call.method(), .latest_launch = latest_now});
  return latest_now;
}

}  // namespace vnpu::service
