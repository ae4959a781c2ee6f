// Calls as the rest of the server sees them. Only the front end knows gRPC.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "common/text.h"
#include "vnpu/error.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu::rpc {

using Message = google::protobuf::Message;

// A unary call. Any thread may answer it; answers after the first are ignored.
class Call {
 public:
  virtual ~Call() = default;

  virtual const std::string& method() const = 0;
  virtual const Message& request() const = 0;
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

// Where the front end delivers calls. Neither method may block.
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

}  // namespace vnpu::rpc
