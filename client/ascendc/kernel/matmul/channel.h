// How the vector cores of a block hand work to its cube core. Requests and counts lie in the system
// workspace, and both sides wait in the device. So the cores may be in different processes, and a
// wait that cannot end is a deadlock like any other.
#pragma once

#include <cstdint>
#include <span>

#include "client/ascendc/kernel/matmul/work.h"
#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc::matmul {

struct Request {
  enum class Turn : uint8_t {
    kAlone,
    kHolds,   // The sender's next request follows at once, since it needs what this leaves in L0C.
    kShared,  // Both vector cores make this call, and the first one's work stands for both.
    kLast,
  };

  Work work;
  int object = 0;
  Turn turn = Turn::kAlone;
};

// A block's part of the system workspace, which starts at `workspace`.
class Channel {
 public:
  explicit Channel(const Operand& workspace);

  // The cube core's side: performs requests until each vector core has sent its last.
  void Serve(std::span<const Callbacks> callbacks, Line line) const;

  // A vector core's side. Requests are numbered from 1, and done in order.
  void Connect(Line line) const;
  int64_t Send(const Request& request, Line line);
  void Await(int64_t request, Line line) const;
  int64_t last_sent() const { return sent_; }
  // Where the calling vector core puts what must pass between UB and the cube core.
  Operand StagingArea() const;

  static constexpr int64_t kWorkspaceBytes = 16 << 20;

 private:
  struct Message;

  Operand Part(int core) const;
  Operand Mailbox(int core, int64_t request) const;
  void PostSlot(SlotOp op, int slot, int64_t value, Line line) const;
  int64_t PeekSent(int core) const;
  Message Receive(int core, int64_t request, Line line) const;

  int vector_cores_;
  int64_t part_bytes_;
  Operand start_;
  int64_t sent_ = 0;
};

}  // namespace vnpu::ascendc::matmul
