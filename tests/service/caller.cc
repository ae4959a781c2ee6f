#include "tests/service/caller.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <thread>

namespace vnpu::service {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 120s;  // Only a hang takes this long.

const MethodInfo& MethodNamed(const std::string& name) {
  const auto methods = UnaryMethods();
  const auto found = std::ranges::find(methods, name, &MethodInfo::name);
  if (found == methods.end()) throw std::logic_error("no method is named " + name);
  return *found;
}

}  // namespace

TestCall::TestCall(const std::string& method, const std::string& request)
    : method_(MethodNamed(method)), request_(method_.new_request()) {
  if (!google::protobuf::TextFormat::ParseFromString(request, request_.get())) {
    throw std::logic_error("not a request of " + method + ": " + request);
  }
}

void TestCall::Reply(const Message& response) {
  if (!answered_.test_and_set()) promise_.set_value(response.SerializeAsString());
}

void TestCall::Fail(const Error& error) {
  if (!answered_.test_and_set()) promise_.set_exception(std::make_exception_ptr(error));
}

void TestCall::OnCancel(std::function<void()> hook) {
  {
    const std::lock_guard lock(mutex_);
    if (!cancelled_) return hook_.swap(hook);
  }
  hook();
}

void TestCall::Cancel() {
  std::function<void()> hook;
  {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    hook.swap(hook_);
  }
  if (hook) hook();
}

bool TestCall::answered() const { return answer_.wait_for(0s) == std::future_status::ready; }

std::string TestCall::Answer() const {
  if (answer_.wait_for(kPatience) != std::future_status::ready) {
    throw std::logic_error(std::string(method_.name) + " was never answered");
  }
  return answer_.get();
}

std::string TestCall::Status() const {
  using enum ErrorCode;
  static const std::map<ErrorCode, std::string> kNames = {
      {kCancelled, "CANCELLED"},
      {kInvalidArgument, "INVALID_ARGUMENT"},
      {kDeadlineExceeded, "DEADLINE_EXCEEDED"},
      {kNotFound, "NOT_FOUND"},
      {kAlreadyExists, "ALREADY_EXISTS"},
      {kResourceExhausted, "RESOURCE_EXHAUSTED"},
      {kFailedPrecondition, "FAILED_PRECONDITION"},
      {kAborted, "ABORTED"},
      {kInternal, "INTERNAL"},
      {kUnavailable, "UNAVAILABLE"}};
  try {
    Await();
    return "OK";
  } catch (const Error& error) {
    return kNames.at(error.code()) + ": " + error.what();
  }
}

TestCallPtr Caller::Start(const std::string& method, const std::string& request) {
  auto call = std::make_shared<TestCall>(method, request);
  service_.router().Route(call);
  return call;
}

void Caller::AwaitParked(const std::string& device, uint32_t calls) {
  Until([&] {
    return Get<v1::DeviceState>("GetState", "device: '" + device + "'").parked_calls() == calls;
  });
}

std::vector<std::string> Caller::Devices() {
  const auto listing = Get<v1::ListDevicesResponse>("ListDevices");
  std::vector<std::string> names;
  for (const v1::DeviceSummary& device : listing.devices()) names.push_back(device.name());
  return names;
}

void Until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::logic_error("it never came true");
    std::this_thread::sleep_for(2ms);
  }
}

}  // namespace vnpu::service
