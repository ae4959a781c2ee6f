#include "server/record/tape.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/record/file.h"

namespace vnpu::record {
namespace {

// What an entry takes in memory beside its bytes in the file.
constexpr int64_t kEntryOverheadBytes = 128;

}  // namespace

Tape::Tape(const v1::DeviceSpec& device, const Limits& limits, std::atomic<int64_t>& server_bytes)
    : limits_(limits), server_bytes_(server_bytes) {
  *recording_.mutable_device() = device;
  recording_.set_max_findings(limits.findings);
}

std::optional<std::string> Tape::Add(v1::Recording::Entry&& entry) {
  const int64_t size = static_cast<int64_t>(entry.ByteSizeLong()) + kEntryOverheadBytes;
  if (const int64_t limit = std::min(limits_.recording_bytes, kMaxBodyBytes);
      bytes_ + size > limit) {
    return fmt::format("past the limit of {} bytes (--max-recording-size)", limit);
  }
  if (server_bytes_.fetch_add(size) + size > limits_.total_recording_bytes) {
    server_bytes_ -= size;
    return fmt::format("past the server's limit of {} bytes for all (--max-total-recording-size)",
                       limits_.total_recording_bytes);
  }
  if (!reservation_.TrySet(bytes_ + size)) {
    server_bytes_ -= size;
    return "past " + reservation_.DescribeBudget();
  }
  bytes_ += size;
  *recording_.add_entries() = std::move(entry);
  return std::nullopt;
}

}  // namespace vnpu::record
