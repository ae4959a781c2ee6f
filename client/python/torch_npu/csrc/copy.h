// Copies of tensors to, from and within the device. They are on the current stream and do not wait.
#pragma once

#include <ATen/core/Tensor.h>

namespace vnpu::pytorch {

inline bool OnDevice(const at::Tensor& tensor) {
  return tensor.defined() && tensor.is_privateuseone();
}

// A CPU tensor with the same type, sizes and strides: without the values, and with them.
at::Tensor BlankOnHost(const at::Tensor& tensor);
at::Tensor CopyOnHost(const at::Tensor& tensor);

// As `to.copy_(from)`, where at least one of them is on the device.
void Copy(const at::Tensor& to, const at::Tensor& from);

}  // namespace vnpu::pytorch
