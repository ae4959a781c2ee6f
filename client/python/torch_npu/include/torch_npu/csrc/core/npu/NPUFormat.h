// Every tensor is stored as PyTorch stores it, which the vendor calls ND.
#pragma once

#include <ATen/ATen.h>
#include <acl/acl.h>

#include <vector>

namespace at_npu::native {

inline int64_t get_npu_format(const at::Tensor& /*tensor*/) { return ACL_FORMAT_ND; }

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
  return tensor.sizes().vec();
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  TORCH_CHECK_NOT_IMPLEMENTED(format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW,
                              "vnpu has only the format ND, and not ", format);
  return tensor;
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                    int64_t format, bool /*keep_format*/ = false) {
  return npu_format_cast(at::empty(sizes, options), format);
}

}  // namespace at_npu::native
