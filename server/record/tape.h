#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "server/device/state/limits.h"
#include "vnpu/v1/recording.pb.h"

namespace vnpu::record {

// A growing recording, which counts against the server's total for as long as anything holds it.
class Tape {
 public:
  Tape(const v1::DeviceSpec& device, const Limits& limits, std::atomic<int64_t>& server_bytes);
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() { server_bytes_ -= bytes_; }

  // If there is no room for the entry, returns why: "past the limit of ...".
  std::optional<std::string> Add(v1::Recording::Entry&& entry);

  const v1::Recording& recording() const { return recording_; }

 private:
  const Limits& limits_;
  std::atomic<int64_t>& server_bytes_;
  int64_t bytes_ = 0;
  Reservation reservation_{limits_.memory};
  v1::Recording recording_;
};

}  // namespace vnpu::record
