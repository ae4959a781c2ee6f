// A transport for tests: it hands calls straight to a service, written in protobuf's text format.
#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/service/service.h"

namespace vnpu::service {

class TestCall : public Call {
 public:
  TestCall(const std::string& method, const std::string& request);

  const MethodInfo& method() const override { return method_; }
  const Message& request() const override { return *request_; }
  void DropRequest() override { request_.reset(); }
  std::string peer() const override { return "a test"; }
  void Reply(const Message& response) override;
  void Fail(const Error& error) override;
  void OnCancel(std::function<void()> hook) override;

  void Cancel();
  bool answered() const;
  // These wait for the answer. The first two throw if it is a failure.
  void Await() const { Answer(); }
  template <typename Response>
  Response Get() const {
    Response response;
    response.ParseFromString(Answer());
    return response;
  }
  // "CODE: message", or "OK".
  std::string Status() const;

 private:
  std::string Answer() const;

  const MethodInfo& method_;
  std::unique_ptr<Message> request_;
  std::promise<std::string> promise_;
  const std::shared_future<std::string> answer_ = promise_.get_future();
  std::atomic_flag answered_;

  std::mutex mutex_;  // Guards the two below.
  std::function<void()> hook_;
  bool cancelled_ = false;
};

using TestCallPtr = std::shared_ptr<TestCall>;

class Caller {
 public:
  explicit Caller(const ServiceOptions& options = {}) : service_(options) {}

  TestCallPtr Start(const std::string& method, const std::string& request = "");
  std::string Status(const std::string& method, const std::string& request = "") {
    return Start(method, request)->Status();
  }
  template <typename Response = v1::Done>
  Response Get(const std::string& method, const std::string& request = "") {
    return Start(method, request)->Get<Response>();
  }

  void AwaitParked(const std::string& device, uint32_t calls);
  std::vector<std::string> Devices();
  Service& service() { return service_; }

 private:
  Service service_;
};

// For states that nothing announces. Throws if the condition never comes true.
void Until(const std::function<bool()>& condition);

}  // namespace vnpu::service
