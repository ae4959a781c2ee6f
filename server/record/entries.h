// Between the device's own types and the entries of a recording.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "server/check/site_message.h"
#include "server/device/device.h"
#include "vnpu/v1/recording.pb.h"

namespace vnpu::record {

using Entry = v1::Recording::Entry;

// The entries of one launch, from its `start_launch` up to its `launch_over` or the recording's
// end.
class LaunchEntries {
 public:
  // Looks no further than `end`. The recording must outlive this.
  LaunchEntries(const v1::Recording& recording, int start, int end);

  const v1::DeviceSpec& device() const { return recording_->device(); }
  const v1::LaunchSpec& spec() const { return recording_->entries(start_).start_launch(); }
  // Counts from the entry after `start_launch`.
  const Entry& operator[](int index) const { return recording_->entries(start_ + 1 + index); }
  int size() const { return size_; }
  // Otherwise it was still running when the recording was taken.
  bool is_over() const { return is_over_; }

  bool IsWithdrawn(uint64_t call) const { return withdrawn_.contains(call); }
  const std::vector<const v1::Recording::Precedence*>& precedences() const { return precedences_; }

 private:
  const v1::Recording* recording_;
  int start_;
  int size_ = 0;
  bool is_over_ = false;
  std::set<uint64_t> withdrawn_;
  std::vector<const v1::Recording::Precedence*> precedences_;
};

void Fill(const Role& role, v1::Role& message);
void Fill(const device::Call& call, v1::Recording::Call& message);
void Fill(const device::Batch& batch, v1::Recording::Batch& message);

// A file may hold anything, so these throw InvalidArgument for what no server would have let in.
Role RoleOf(const v1::Role& message);
device::Call CallOf(const v1::Recording::Call& message);
Instruction InstructionOf(const v1::Recording::AnonymousCall& call);

// Returns false if the entry is not an operation on GM. An expectation, which `allow` also applies
// to, adds its finding to `report`.
bool PlayHostEntry(const Entry& entry, const std::vector<std::string>& allow,
                   device::Device& device, v1::Report& report);

}  // namespace vnpu::record
