// Calls as the service sees them, whatever transport has brought them.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common/base/text.h"
#include "server/service/methods.h"
#include "vnpu/error.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu::service {

// How many copies of one call may wait together. A request from a broken link can arrive late, so
// any of them may be the one that its client still listens to.
inline constexpr size_t kMaxCopiesOfCall = 8;

// A unary call. Any thread may answer it; answers after the first are ignored.
class Call {
 public:
  virtual ~Call() = default;

  virtual const MethodInfo& method() const = 0;
  virtual const Message& request() const = 0;
  // A caller in this process may lend its memory until it is answered, in place of the `data` of a
  // write's request or of a read's response, whose size it must have. Otherwise these are empty.
  virtual std::span<const std::byte> source() const { return {}; }
  virtual std::span<std::byte> destination() const { return {}; }
  // Frees the request of a call that has only to wait for its answer.
  virtual void DropRequest() = 0;
  virtual std::string peer() const = 0;
  virtual void Reply(const Message& response) = 0;
  virtual void Fail(const Error& error) = 0;
  // `hook` runs on any thread, and at once if the call has been cancelled already.
  virtual void OnCancel(std::function<void()> hook) = 0;

  template <typename Request>
  const Request& As() const {
    return static_cast<const Request&>(request());
  }
};

using CallPtr = std::shared_ptr<Call>;

// Stands in for a call, and passes on whatever it does not override.
class ForwardedCall : public Call {
 public:
  explicit ForwardedCall(CallPtr call) : call_(std::move(call)) {}

  const MethodInfo& method() const override { return call_->method(); }
  const Message& request() const override { return call_->request(); }
  std::span<const std::byte> source() const override { return call_->source(); }
  std::span<std::byte> destination() const override { return call_->destination(); }
  void DropRequest() override { call_->DropRequest(); }
  std::string peer() const override { return call_->peer(); }
  void Reply(const Message& response) override { call_->Reply(response); }
  void Fail(const Error& error) override { call_->Fail(error); }
  void OnCancel(std::function<void()> hook) override { call_->OnCancel(std::move(hook)); }

 private:
  const CallPtr call_;
};

// One Execute stream. Any thread may use it.
class Stream {
 public:
  // These run on any thread.
  struct Listener {
    // Gets nothing once the client has sent its last.
    std::function<void(std::optional<v1::ExecuteRequest>)> on_request;
    std::function<void()> on_broken;
  };

  virtual ~Stream() = default;

  virtual void Listen(Listener listener) = 0;
  // Asks for one more request. A client that does not read its responses is not read either.
  virtual void Read() = 0;
  virtual void Write(v1::ExecuteResponse response) = 0;
  // Ends the stream once all that was written has gone.
  virtual void Close(std::optional<Error> error) = 0;
};

using StreamPtr = std::shared_ptr<Stream>;

// Where a transport delivers calls. Neither method may block.
class Router {
 public:
  virtual ~Router() = default;

  virtual void Route(CallPtr call) = 0;
  virtual void Route(StreamPtr stream, v1::ExecuteRequest first) = 0;
};

// A status message may quote the caller's text, and gRPC replaces one that is too long.
inline std::string StatusMessage(std::string_view message) { return PrintableLines(message, 2000); }

// Runs `handle`, and returns what it throws as the status for its call.
template <typename Handle>
std::optional<Error> ErrorFrom(Handle handle) {
  try {
    handle();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return ResourceExhausted("the server's machine is out of memory");
  } catch (const std::exception& error) {
    return Error(ErrorCode::kInternal, std::string("a bug in vnpu: ") + error.what());
  }
}

}  // namespace vnpu::service
