#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}

namespace vnpu {

class ExecuteStream;

// The caller's own memory, in place of the `data` of a request or of its response.
struct LentBytes {
  std::span<const std::byte> source;
  std::span<std::byte> destination;
};

// A server in this process, which takes messages as they are. Any thread may use it.
class EmbeddedServer {
 public:
  using Message = google::protobuf::Message;

  virtual ~EmbeddedServer() = default;

  // Calls a method of vnpu.v1.Npu. Throws its status.
  virtual void Call(std::string_view method, const Message& request, Message& response,
                    LentBytes lent) = 0;
  // The stream must not outlive the server.
  virtual std::unique_ptr<ExecuteStream> OpenStream(std::string client) = 0;
  // How many bytes one call may move.
  virtual int64_t max_message_bytes() const = 0;
  // On one device.
  virtual int64_t max_allocations() const = 0;
};

}  // namespace vnpu
