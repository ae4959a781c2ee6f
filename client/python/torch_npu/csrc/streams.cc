// PyTorch's streams and events, as acl's. Their order is what the runtime checks launches against.
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <utility>

#include "csrc/runtime.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace vnpu::pytorch {
namespace {

thread_local c10::StreamId current_stream = 0;

c10::Stream StreamWith(c10::StreamId id) { return c10::Stream(c10::Stream::UNSAFE, kDevice, id); }

aclrtStream HandleOf(const c10::Stream& stream) {
  NeedRuntime();
  return c10_npu::NPUStream(stream).stream();
}

class Streams final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return kDevice.type(); }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  c10::Device getDevice() const override { return kDevice; }
  c10::Device exchangeDevice(c10::Device) const override { return kDevice; }
  void setDevice(c10::Device) const override {}
  void uncheckedSetDevice(c10::Device) const noexcept override {}

  c10::Stream getStream(c10::Device) const noexcept override { return StreamWith(current_stream); }
  c10::Stream getDefaultStream(c10::Device) const override { return StreamWith(0); }
  c10::Stream getNewStream(c10::Device, int /*priority*/) const override {
    return c10_npu::getNPUStreamFromPool();
  }
  c10::Stream getStreamFromGlobalPool(c10::Device, bool /*high_priority*/) const override {
    return c10_npu::getNPUStreamFromPool();
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
    return StreamWith(std::exchange(current_stream, stream.id()));
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex,
              c10::EventFlag) const override {
    const aclrtStream handle = HandleOf(stream);
    if (*event == nullptr) NPU_CHECK_ERROR(aclrtCreateEvent(event));
    NPU_CHECK_ERROR(aclrtRecordEvent(*event, handle));
  }
  void block(void* event, const c10::Stream& stream) const override {
    if (event != nullptr) NPU_CHECK_ERROR(aclrtStreamWaitEvent(HandleOf(stream), event));
  }
  void destroyEvent(void* event, c10::DeviceIndex) const noexcept override {
    if (event != nullptr) aclrtDestroyEvent(event);
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex) const override {
    float milliseconds = 0;
    NPU_CHECK_ERROR(aclrtEventElapsedTime(&milliseconds, start, end));
    return milliseconds;
  }

  void synchronizeDevice(c10::DeviceIndex) const override { c10_npu::device_synchronize(); }
  void synchronizeStream(const c10::Stream& stream) const override {
    CheckWait(aclrtSynchronizeStream(HandleOf(stream)));
  }
  void synchronizeEvent(void* event) const override {
    if (event != nullptr) CheckWait(aclrtSynchronizeEvent(event));
  }

  // Work is always done, and a host that has seen so has in effect waited for it.
  bool queryStream(const c10::Stream& stream) const override {
    synchronizeStream(stream);
    return true;
  }
  bool queryEvent(void* event) const override {
    synchronizeEvent(event);
    return true;
  }
};

C10_REGISTER_GUARD_IMPL(PrivateUse1, Streams);

}  // namespace
}  // namespace vnpu::pytorch

namespace c10_npu {

NPUStream getDefaultNPUStream(c10::DeviceIndex /*device*/) {
  vnpu::pytorch::NeedRuntime();
  return NPUStream(vnpu::pytorch::StreamWith(0));
}

NPUStream getCurrentNPUStream(c10::DeviceIndex /*device*/) {
  vnpu::pytorch::NeedRuntime();  // A launch follows.
  return NPUStream(vnpu::pytorch::StreamWith(vnpu::pytorch::current_stream));
}

void setCurrentNPUStream(NPUStream stream) { vnpu::pytorch::current_stream = stream.id(); }

NPUStream getNPUStreamFromPool(c10::DeviceIndex /*device*/) {
  aclrtStream handle = nullptr;
  NPU_CHECK_ERROR(aclrtCreateStream(&handle));
  return NPUStream(vnpu::pytorch::StreamWith(reinterpret_cast<c10::StreamId>(handle)));
}

void device_synchronize() {
  vnpu::pytorch::NeedRuntime();
  vnpu::pytorch::CheckWait(aclrtSynchronizeDevice());
}

}  // namespace c10_npu
