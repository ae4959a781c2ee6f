#pragma once

#include <cstdint>
#include <optional>

#include "client/ascendc/host/host_findings.h"
#include "client/ascendc/host/leaks.h"
#include "client/ascendc/host/stream_order.h"
#include "client/lib/kernel_context.h"
#include "vnpu/report.h"
#include "vnpu/tensor.h"

namespace vnpu::ascendc {

// Hears all that the host does to GM, and checks what no single launch shows. Every rank hears the
// same, and so finds the same. The thread that tells it must be the one that made the host's call.
class HostChecker {
 public:
  // Throws InvalidArgument for a bad setting.
  HostChecker();

  void Allocated(const Tensor& allocation, int64_t asked_bytes);
  void Freed(const Tensor& allocation, Timing timing);
  // A side that is missing is the host's memory, of which `to_address` is the destination.
  void Copied(const std::optional<Tensor>& to, const std::optional<Tensor>& from,
              const void* to_address, Timing timing);
  void Filled(const Tensor& bytes, Timing timing);
  void Launched(const KernelContext& names, Line line, const Report& report, Timing timing);

  StreamOrder& order() { return order_; }
  // Null unless it was asked for.
  LeakCheck* leaks() { return leaks_ ? &*leaks_ : nullptr; }
  HostFindings& findings() { return findings_; }

 private:
  void Add(Task task, Timing timing);

  HostFindings findings_;
  StreamOrder order_{findings_};
  std::optional<LeakCheck> leaks_;
  uint32_t launches_ = 0;
};

}  // namespace vnpu::ascendc
