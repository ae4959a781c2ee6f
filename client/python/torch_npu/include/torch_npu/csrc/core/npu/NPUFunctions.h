// Choosing the device. As in acl, every index means the one virtual device.
#pragma once

#include <acl/acl.h>
#include <c10/core/Device.h>
#include <c10/util/Exception.h>

#define NPU_CHECK_ERROR(call, ...)                                                               \
  do {                                                                                           \
    const aclError npu_check_code = (call);                                                      \
    TORCH_CHECK(npu_check_code == ACL_SUCCESS, #call " failed with error code ", npu_check_code, \
                ": ", aclGetRecentErrMsg());                                                     \
  } while (false)

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept { return 1; }
inline c10::DeviceIndex current_device() { return 0; }
inline aclError GetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline aclError SetDevice(c10::DeviceIndex device) { return aclrtSetDevice(device); }
inline void set_device(c10::DeviceIndex device) { NPU_CHECK_ERROR(SetDevice(device)); }
C10_EXPORT void device_synchronize();

}  // namespace c10_npu
