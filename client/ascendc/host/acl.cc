#include "acl/acl.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "client/ascendc/host/calls.h"
#include "client/ascendc/support/address_space.h"
#include "client/ascendc/support/source_line.h"
#include "tiling/platform/platform_ascendc.h"
#include "vnpu/ascendc/scalar_types.h"

namespace {

using namespace vnpu::ascendc;
using vnpu::ExitStatus;
using Clock = std::chrono::steady_clock;

thread_local aclError last_error = ACL_SUCCESS;
thread_local std::string last_message;
thread_local int32_t current_device = 0;

// All contexts are this one.
char the_handle;

aclError Remember(aclError error, std::string message) {
  last_message = std::move(message);
  return last_error = error;
}

// Few hosts look at the code, so a mistake is also printed and spoils the exit status.
template <typename Action>
aclError Try(std::string_view call, Action action) {
  try {
    action();
    return ACL_SUCCESS;
  } catch (const BadCall& error) {
    Remember(ACL_ERROR_INVALID_PARAM, fmt::format("{}: {}", call, error.what()));
    CurrentOwner().Complain({ExitStatus::kErrorFound, last_message, FindUserLine()});
    return last_error;
  } catch (const Problem& problem) {
    return Remember(ACL_ERROR_FAILURE, fmt::format("{}: {}", call, problem.what()));
  }
}

// A lack of memory is no mistake, and the host may well try again with less.
template <typename Action>
aclError TryToAllocate(std::string_view call, Action allocate, aclError no_memory) {
  try {
    return Try(call, allocate);
  } catch (const NoMemory& error) {
    Remember(no_memory, fmt::format("{}: {}", call, error.what()));
    CurrentOwner().Complain({ExitStatus::kClean, last_message, FindUserLine()});
    return no_memory;
  }
}

template <typename T>
T& Require(T* pointer) {
  if (pointer == nullptr) throw BadCall("a pointer argument is null");
  return *pointer;
}

template <typename T, typename Value>
aclError Give(std::string_view call, T* result, Value value) {
  return Try(call, [&] { Require(result) = value; });
}

void RequireRoom(size_t capacity, size_t bytes) {
  if (bytes > capacity) {
    throw BadCall(fmt::format("{} bytes are more than the destination's {}", bytes, capacity));
  }
}

// Hosts often ask for a workspace that turns out to be empty, and never use it.
aclError RefuseEmpty(std::string_view call, void** address) {
  if (address != nullptr) *address = nullptr;
  return Remember(ACL_ERROR_INVALID_PARAM, fmt::format("{}: the size is 0", call));
}

// No two streams ever have one handle, and nothing is at its address.
aclrtStream NewStream() {
  static std::atomic<uintptr_t> count = 0;
  return reinterpret_cast<aclrtStream>(++count);  // NOLINT(performance-no-int-to-ptr)
}

struct RecordedEvent {
  Clock::time_point time;
  StreamClock point;
};

RecordedEvent& EventAt(aclrtEvent event) { return Require(static_cast<RecordedEvent*>(event)); }

// Before the runtime is open, there is no work to order.
void WithOpenRuntime(const std::function<void(Runtime&)>& action) {
  if (CurrentOwner().OpenRuntime() != nullptr) WithRuntime(action);
}

aclError AwaitStream(std::string_view call, aclrtStream stream) {
  return Try(call, [&] {
    WithOpenRuntime([&](Runtime& runtime) { runtime.HostWaits(runtime.EndOf(stream)); });
  });
}

aclError AwaitEvent(std::string_view call, aclrtEvent event) {
  return Try(call, [&] {
    const StreamClock& point = EventAt(event).point;
    WithOpenRuntime([&](Runtime& runtime) { runtime.HostWaits(point); });
  });
}

aclError AwaitDevice(std::string_view call) {
  return Try(call, [] { WithOpenRuntime(&Runtime::HostWaitsForAll); });
}

// What a wait returns, unless it failed itself.
aclError OutcomeOfWork(aclError wait) {
  Runtime* runtime = CurrentOwner().OpenRuntime();
  if (wait != ACL_SUCCESS || runtime == nullptr || !runtime->TakeStopped()) return wait;
  return Remember(ACL_ERROR_RT_AICORE_EXCEPTION, "a finding stopped the kernel");
}

aclError CopyBytes(void* to, size_t capacity, const void* from, size_t bytes, Timing timing) {
  return Try("aclrtMemcpy", [&] {
    RequireRoom(capacity, bytes);
    if (bytes > 0) WithRuntime([&](Runtime& runtime) { runtime.Copy(to, from, bytes, timing); });
  });
}

aclError CopyRows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                  size_t height, Timing timing) {
  return Try("aclrtMemcpy2d", [&] {
    if (const size_t pitch = std::min(to_pitch, from_pitch); width > pitch) {
      throw BadCall(fmt::format("a row of {} bytes is wider than a pitch of {}", width, pitch));
    }
    if (width == 0) return;
    WithRuntime([&](Runtime& runtime) {
      for (size_t row = 0; row < height; ++row) {
        runtime.Copy(static_cast<std::byte*>(to) + row * to_pitch,
                     static_cast<const std::byte*>(from) + row * from_pitch, width, timing);
      }
    });
  });
}

aclError FillBytes(void* to, size_t capacity, int32_t value, size_t bytes, Timing timing) {
  return Try("aclrtMemset", [&] {
    RequireRoom(capacity, bytes);
    if (bytes > 0) WithRuntime([&](Runtime& runtime) { runtime.Fill(to, value, bytes, timing); });
  });
}

}  // namespace

aclError aclInit(const char* /*config*/) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return last_message.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
  return std::exchange(last_error, ACL_SUCCESS);
}

aclError aclrtSetDevice(int32_t id) {
  return Try(__func__, [&] {
    if (id < 0) throw BadCall(fmt::format("there is no device {}", id));
    current_device = id;
  });
}
aclError aclrtResetDevice(int32_t /*id*/) { return AwaitDevice(__func__); }
aclError aclrtGetDevice(int32_t* id) { return Give(__func__, id, current_device); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Give(__func__, count, 1); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Give(__func__, mode, ACL_HOST); }

aclError aclrtGetDeviceInfo(uint32_t /*id*/, aclrtDevAttr attribute, int64_t* value) {
  const platform_ascendc::PlatformAscendC platform;
  return Give(__func__, value,
              attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? platform.GetCoreNumAiv()
                                                        : platform.GetCoreNumAic());
}

aclError aclGetDeviceCapability(uint32_t id, aclDeviceInfo info, int64_t* value) {
  const bool vector = info == ACL_DEVICE_INFO_VECTOR_CORE_NUM;
  return aclrtGetDeviceInfo(
      id, vector ? ACL_DEV_ATTR_VECTOR_CORE_NUM : ACL_DEV_ATTR_AICORE_CORE_NUM, value);
}

aclError aclrtGetHardwareSyncAddr(void** address) { return Give(__func__, address, &the_handle); }

aclError aclrtCreateContext(aclrtContext* context, int32_t /*id*/) {
  return Give(__func__, context, &the_handle);
}
aclError aclrtSetCurrentContext(aclrtContext /*context*/) { return ACL_SUCCESS; }
aclError aclrtDestroyContext(aclrtContext /*context*/) { return ACL_SUCCESS; }
aclError aclrtCreateStream(aclrtStream* stream) { return Give(__func__, stream, NewStream()); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/,
                                     uint32_t /*flags*/) {
  return Give(__func__, stream, NewStream());
}
aclError aclrtDestroyStream(aclrtStream stream) { return AwaitStream(__func__, stream); }
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  const aclError error = Give(__func__, status, ACL_STREAM_STATUS_COMPLETE);
  return error != ACL_SUCCESS ? error : AwaitStream(__func__, stream);
}

aclError aclrtSynchronizeDevice() { return OutcomeOfWork(AwaitDevice(__func__)); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*milliseconds*/) {
  return aclrtSynchronizeDevice();
}
aclError aclrtSynchronizeStream(aclrtStream stream) {
  return OutcomeOfWork(AwaitStream(__func__, stream));
}
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*milliseconds*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return Try(__func__, [&] {
    aclrtEvent& result = Require(event);
    result = new RecordedEvent;
  });
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}
aclError aclrtDestroyEvent(aclrtEvent event) {
  return Try(__func__, [&] { delete &EventAt(event); });
}
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Try(__func__, [&] {
    RecordedEvent& recorded = EventAt(event) = {Clock::now()};
    WithOpenRuntime([&](Runtime& runtime) { recorded.point = runtime.EndOf(stream); });
  });
}
aclError aclrtResetEvent(aclrtEvent event, aclrtStream /*stream*/) {
  return Try(__func__, [&] { EventAt(event); });
}
aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return OutcomeOfWork(AwaitEvent(__func__, event));
}
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  const aclError error = Give(__func__, status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  return error != ACL_SUCCESS ? error : AwaitEvent(__func__, event);
}
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Try(__func__, [&] {
    const StreamClock& point = EventAt(event).point;
    WithOpenRuntime([&](Runtime& runtime) { runtime.StreamWaits(stream, point); });
  });
}
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return Try(__func__, [&] {
    const std::chrono::duration<float, std::milli> elapsed =
        EventAt(end).time - EventAt(start).time;
    Require(milliseconds) = elapsed.count();
  });
}

aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  if (bytes == 0) return RefuseEmpty(__func__, address);
  const auto allocate = [&] {
    Require(address) = nullptr;
    WithRuntime(
        [&](Runtime& runtime) { *address = runtime.Allocate(bytes, /*host_visible=*/false); });
  };
  return TryToAllocate(__func__, allocate, ACL_ERROR_RT_MEMORY_ALLOCATION);
}

aclError aclrtFree(void* address) {
  if (address == nullptr) return ACL_ERROR_INVALID_PARAM;
  return Try(__func__, [&] {
    WithRuntime([&](Runtime& runtime) { runtime.Free(address, Timing::AtOnce()); });
  });
}

aclError aclrtMallocHost(void** address, size_t bytes) {
  constexpr size_t kAlignment = 64;
  if (bytes == 0) return RefuseEmpty(__func__, address);
  const auto allocate = [&] {
    Require(address) = nullptr;
    if (posix_memalign(address, kAlignment, bytes) != 0) {
      throw NoMemory(fmt::format("the host has no {} bytes left", bytes));
    }
  };
  return TryToAllocate(__func__, allocate, ACL_ERROR_BAD_ALLOC);
}

aclError aclrtFreeHost(void* address) {
  return Try(__func__, [&] {
    if (AddressSpace::Get().PositionOf(address))
      throw BadCall("this is device memory; use aclrtFree");
    const std::span memory(static_cast<const std::byte*>(address), malloc_usable_size(address));
    WithOpenRuntime([&](Runtime& runtime) { runtime.HostFrees(memory); });
    std::free(address);
  });
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return CopyBytes(to, capacity, from, bytes, Timing::AtOnce());
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t bytes,
                          aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return CopyBytes(to, capacity, from, bytes, Timing::On(stream));
}

aclError aclrtMemcpy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, aclrtMemcpyKind /*kind*/) {
  return CopyRows(to, to_pitch, from, from_pitch, width, height, Timing::AtOnce());
}

aclError aclrtMemcpy2dAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, aclrtMemcpyKind /*kind*/,
                            aclrtStream stream) {
  return CopyRows(to, to_pitch, from, from_pitch, width, height, Timing::On(stream));
}

aclError aclrtMemset(void* to, size_t capacity, int32_t value, size_t bytes) {
  return FillBytes(to, capacity, value, bytes, Timing::AtOnce());
}

aclError aclrtMemsetAsync(void* to, size_t capacity, int32_t value, size_t bytes,
                          aclrtStream stream) {
  return FillBytes(to, capacity, value, bytes, Timing::On(stream));
}

float aclFloat16ToFloat(aclFloat16 value) { return FromBits<half>(value); }
aclFloat16 aclFloatToFloat16(float value) { return BitsOf(half(value)); }
