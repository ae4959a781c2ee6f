// The few operators that concern storage, and so cannot run on a copy. The CPU runs all others.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty_like_native.h>
#include <ATen/ops/is_set_to_native.h>
#include <ATen/ops/resize_native.h>
#include <ATen/ops/set_native.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include <optional>

#include "csrc/copy.h"
#include "csrc/fallback.h"
#include "csrc/memory.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace vnpu::pytorch {
namespace {

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

at::Tensor Empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type,
                 std::optional<at::Layout>, std::optional<at::Device>, std::optional<bool>,
                 std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(sizes, DeviceAllocator(), kKeys, c10::dtype_or_default(type),
                                   format);
}

at::Tensor EmptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                        std::optional<at::ScalarType> type, std::optional<at::Layout>,
                        std::optional<at::Device>, std::optional<bool>) {
  return at::detail::empty_strided_generic(sizes, strides, DeviceAllocator(), kKeys,
                                           c10::dtype_or_default(type));
}

// Extensions count on it being contiguous, whatever the strides of its model.
at::Tensor EmptyLike(const at::Tensor& model, std::optional<at::ScalarType> type,
                     std::optional<at::Layout> layout, std::optional<at::Device> device,
                     std::optional<bool> pinned, std::optional<at::MemoryFormat> format) {
  return at::native::empty_like(model, type, layout, device, pinned,
                                format.value_or(at::MemoryFormat::Contiguous));
}

at::Tensor& CopyInto(at::Tensor& to, const at::Tensor& from, bool non_blocking) {
  if (to.is_same(from)) return to;
  Copy(to, from);
  if (!non_blocking && OnDevice(to) != OnDevice(from)) c10_npu::getCurrentNPUStream().synchronize();
  return to;
}

// The CPU's code would grow a storage with memcpy, so it must find one that is large enough.
void Reserve(const c10::Storage& storage, c10::IntArrayRef sizes, c10::IntArrayRef strides,
             size_t element_bytes, int64_t offset) {
  at::detail::check_size_nonnegative(sizes);
  if (c10::multiply_integers(sizes) == 0) return;
  const size_t bytes =
      strides.empty() ? at::detail::computeStorageNbytesContiguous(sizes, element_bytes, offset)
                      : at::detail::computeStorageNbytes(sizes, strides, element_bytes, offset);
  if (bytes > storage.nbytes()) ResizeStorage(storage, bytes);
}

const at::Tensor& Resize(const at::Tensor& self, c10::IntArrayRef sizes,
                         std::optional<at::MemoryFormat> format) {
  if (sizes != self.sizes()) {
    Reserve(self.storage(), sizes, {}, self.itemsize(), self.storage_offset());
  }
  return at::native::resize_(self, sizes, format);
}

at::Tensor& SetStorage(at::Tensor& self, c10::Storage storage, int64_t offset,
                       c10::IntArrayRef sizes, c10::IntArrayRef strides) {
  if (storage.device() == self.device()) Reserve(storage, sizes, strides, self.itemsize(), offset);
  return at::native::set_storage_cpu_(self, std::move(storage), offset, sizes, strides);
}

at::Tensor& SetEmpty(at::Tensor& self) {
  return self.set_(c10::Storage(c10::Storage::use_byte_size_t(), 0, DeviceAllocator(), true));
}

// Freed memory is not handed out again soon, so it need not be held back for a stream.
void RecordStream(at::Tensor& /*self*/, c10::Stream /*stream*/) {}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", Empty);
  library.impl("empty_strided", EmptyStrided);
  library.impl("empty_like", EmptyLike);
  library.impl("copy_", CopyInto);
  library.impl("resize_", Resize);
  library.impl("set_", SetEmpty);
  library.impl("set_.source_Storage", at::native::set_);
  library.impl("set_.source_Storage_storage_offset", SetStorage);
  library.impl("set_.source_Tensor", at::native::set_tensor_);
  library.impl("is_set_to", at::native::is_set_to);
  library.impl("record_stream", RecordStream);
  // Their code for all devices picks an algorithm by the device, and has none for this one.
  for (const char* name : {"convolution", "_convolution", "convolution_backward"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<RunOnCpu>());
  }
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<RunOnCpu>());
}

// For an extension's operators that have no gradient. Only later versions of PyTorch see to this.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, library) {
  constexpr auto kKey = c10::DispatchKey::AutogradPrivateUse1;
  if (c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(kKey)) return;
  library.fallback(torch::autograd::basicAutogradNotImplementedFallback());
}

}  // namespace
}  // namespace vnpu::pytorch
