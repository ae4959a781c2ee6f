#include "acl/acl.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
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

// All streams and contexts are this one.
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

Clock::time_point& TimeOf(aclrtEvent event) {
  return Require(static_cast<Clock::time_point*>(event));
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
aclError aclrtResetDevice(int32_t /*id*/) { return ACL_SUCCESS; }
aclError aclrtGetDevice(int32_t* id) { return Give(__func__, id, current_device); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Give(__func__, count, 1); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Give(__func__, mode, ACL_HOST); }

aclError aclrtGetDeviceInfo(uint32_t /*id*/, aclrtDevAttr attribute, int64_t* value) {
  const platform_ascendc::PlatformAscendC platform;
  return Give(__func__, value,
              attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? platform.GetCoreNumAiv()
                                                        : platform.GetCoreNumAic());
}

aclError aclrtGetHardwareSyncAddr(void** address) { return Give(__func__, address, &the_handle); }

aclError aclrtCreateContext(aclrtContext* context, int32_t /*id*/) {
  return Give(__func__, context, &the_handle);
}
aclError aclrtSetCurrentContext(aclrtContext /*context*/) { return ACL_SUCCESS; }
aclError aclrtDestroyContext(aclrtContext /*context*/) { return ACL_SUCCESS; }
aclError aclrtCreateStream(aclrtStream* stream) { return Give(__func__, stream, &the_handle); }
aclError aclrtDestroyStream(aclrtStream /*stream*/) { return ACL_SUCCESS; }

aclError aclrtSynchronizeDevice() {
  Runtime* runtime = CurrentOwner().OpenRuntime();
  if (runtime == nullptr || !runtime->TakeStopped()) return ACL_SUCCESS;
  return Remember(ACL_ERROR_RT_AICORE_EXCEPTION, "a finding stopped the kernel");
}
aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*milliseconds*/) {
  return aclrtSynchronizeDevice();
}
aclError aclrtSynchronizeStream(aclrtStream /*stream*/) { return aclrtSynchronizeDevice(); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream /*stream*/, int32_t /*milliseconds*/) {
  return aclrtSynchronizeDevice();
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return Try(__func__, [&] {
    aclrtEvent& result = Require(event);
    result = new Clock::time_point;
  });
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}
aclError aclrtDestroyEvent(aclrtEvent event) {
  return Try(__func__, [&] { delete &TimeOf(event); });
}
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream /*stream*/) {
  return Try(__func__, [&] { TimeOf(event) = Clock::now(); });
}
aclError aclrtSynchronizeEvent(aclrtEvent /*event*/) { return aclrtSynchronizeDevice(); }
aclError aclrtStreamWaitEvent(aclrtStream /*stream*/, aclrtEvent /*event*/) { return ACL_SUCCESS; }
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return Try(__func__, [&] {
    const std::chrono::duration<float, std::milli> elapsed = TimeOf(end) - TimeOf(start);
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
  return Try(__func__, [&] { WithRuntime([&](Runtime& runtime) { runtime.Free(address); }); });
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
    std::free(address);
  });
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return Try(__func__, [&] {
    RequireRoom(capacity, bytes);
    if (bytes > 0) WithRuntime([&](Runtime& runtime) { runtime.Copy(to, from, bytes); });
  });
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t bytes,
                          aclrtMemcpyKind kind, aclrtStream /*stream*/) {
  return aclrtMemcpy(to, capacity, from, bytes, kind);
}

aclError aclrtMemset(void* to, size_t capacity, int32_t value, size_t bytes) {
  return Try(__func__, [&] {
    RequireRoom(capacity, bytes);
    if (bytes > 0) WithRuntime([&](Runtime& runtime) { runtime.Fill(to, value, bytes); });
  });
}

aclError aclrtMemsetAsync(void* to, size_t capacity, int32_t value, size_t bytes,
                          aclrtStream /*stream*/) {
  return aclrtMemset(to, capacity, value, bytes);
}

float aclFloat16ToFloat(aclFloat16 value) { return FromBits<half>(value); }
aclFloat16 aclFloatToFloat16(float value) { return BitsOf(half(value)); }
