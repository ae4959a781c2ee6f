#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/lib/transport.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {

// One client's batches on their way to the server. It has no thread, so things may move only inside
// its methods. One thread at a time may use it.
class ExecuteStream {
 public:
  // Of the batches that the server has yet to take, by their weights.
  static constexpr size_t kMaxUntakenBytes = 256 << 10;

  virtual ~ExecuteStream() = default;

  static std::unique_ptr<ExecuteStream> Open(Transport& transport, std::string client);
  static size_t WeightOf(const v1::ExecuteRequest& batch);
  // What a client is told once the server has closed its stream, with an error or without.
  static Error FailureAfter(const std::optional<Error>& error);

  // These four never block and never throw. A failure is kept for the others.
  virtual void Send(v1::ExecuteRequest batch) = 0;
  // Returns true if the server is known to have taken all that was sent, or never will.
  virtual bool Poll() = 0;
  // The same, after asking the server to say so.
  virtual bool Settle() = 0;
  virtual bool has_room() const = 0;

  // Blocks while too much is on its way.
  virtual void AwaitRoom() = 0;
  // The answer to the last batch, which must have asked for one.
  virtual v1::ExecuteResponse AwaitAnswer() = 0;
  virtual bool failed() const = 0;
  [[noreturn]] virtual void ThrowFailure() const = 0;
};

}  // namespace vnpu
