#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

// A c10::Stream whose id is an aclrtStream. The default stream is acl's, which is null.
class C10_EXPORT NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device().is_privateuseone(), stream, " is not an npu stream");
  }

  // The vendor's queue of launches, which `need_empty` drains, does not exist here.
  aclrtStream stream(bool /*need_empty*/ = true) const {
    return reinterpret_cast<aclrtStream>(stream_.id());
  }
  operator aclrtStream() const { return stream(); }
  c10::Stream unwrap() const { return stream_; }
  operator c10::Stream() const { return stream_; }

  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::DeviceType device_type() const { return stream_.device_type(); }
  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

 private:
  c10::Stream stream_;
};

C10_EXPORT NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1);
// Each thread has its own.
C10_EXPORT NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1);
C10_EXPORT void setCurrentNPUStream(NPUStream stream);
// Always a new one: sharing a stream by chance would hide a race.
C10_EXPORT NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1);

inline NPUStream getStreamFromPool(bool /*high_priority*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}

inline bool npuSynchronizeDevice(bool /*check_error*/ = true) {
  device_synchronize();
  return true;
}

}  // namespace c10_npu
