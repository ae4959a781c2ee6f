#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "server/service/context.h"
#include "server/service/parked_calls.h"

namespace vnpu::service {

// Renders a device's recording, or a view of it, in slices, and hands it out in pieces.
// It holds one document at a time. Only for use on the device's strand.
class Exports {
 public:
  explicit Exports(DeviceContext& context) : context_(context) {}

  // Throws the status of a call that it refuses.
  void Handle(const CallPtr& call);
  // Does about `budget` of work, and returns whether there is more.
  bool Work(int64_t budget);
  void FailAll(const Error& error);

 private:
  // Does about `budget` of work, and returns the document after the last of it.
  using Job = std::function<std::optional<std::string>(int64_t budget)>;
  struct Document {
    std::string name;
    int64_t start = 0;  // The offset of `bytes`; what came before has been freed.
    std::string bytes;
  };

  Job JobFor(v1::ExportRequest::Format format) const;
  void ReplyFrom(int64_t offset, Call& call);

  DeviceContext& context_;
  v1::ExportRequest::Format format_ = {};
  Job job_;
  ParkedCalls waiters_{context_};
  Reservation reservation_{context_.server.options.limits.memory};
  std::optional<Document> document_;
};

}  // namespace vnpu::service
