#pragma once

#include <c10/core/Event.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

class NPUEvent {
 public:
  explicit NPUEvent(unsigned /*flags*/ = 0) {}

  void record(const NPUStream& stream = getCurrentNPUStream()) { event_.record(stream); }
  // Makes `stream` wait for it.
  void block(const NPUStream& stream) const { event_.block(stream); }
  bool query() const { return event_.query(); }
  void synchronize() const { event_.synchronize(); }
  float elapsed_time(const NPUEvent& end) const { return event_.elapsedTime(end.event_); }

  bool isCreated() const { return event_.was_marked_for_recording(); }
  aclrtEvent event() const { return event_.eventId(); }
  operator aclrtEvent() const { return event(); }

 private:
  c10::Event event_{c10::DeviceType::PrivateUse1, c10::EventFlag::BACKEND_DEFAULT};
};

}  // namespace c10_npu
