#include "csrc/copy.h"

#include <ATen/EmptyTensor.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "csrc/memory.h"

namespace vnpu::pytorch {
namespace {

// The stretches of bytes that a view covers. Moving only those leaves the bytes between them
// unwritten, and free for another stream. But each costs a call to the server, so a view with too
// many is moved as one, gaps and all.
class Runs {
 public:
  explicit Runs(const at::Tensor& tensor) : length_(tensor.numel() == 0 ? 0 : tensor.itemsize()) {
    if (length_ == 0) return;
    std::vector<Axis> axes;
    for (int64_t i = 0; i < tensor.dim(); ++i) {
      if (tensor.size(i) > 1) axes.push_back({tensor.size(i), tensor.stride(i) * length_});
    }
    std::ranges::sort(axes, {}, &Axis::stride);
    int64_t count = 1;
    for (const Axis& axis : axes) {
      if (axes_.empty() && axis.stride <= length_) {
        length_ += axis.reach();
      } else {
        axes_.push_back(axis);
        count *= axis.size;
      }
    }
    includes_gaps_ = count > kMostRuns;
    if (!includes_gaps_) return;
    for (const Axis& axis : axes_) length_ += axis.reach();
    axes_.clear();
  }

  bool includes_gaps() const { return includes_gaps_; }

  // Both tensors have the layout that the runs were made from.
  void Move(const at::Tensor& to, const at::Tensor& from) const {
    Move(static_cast<std::byte*>(to.mutable_data_ptr()),
         static_cast<const std::byte*>(from.const_data_ptr()), axes_.size());
  }

 private:
  static constexpr int64_t kMostRuns = 1024;

  struct Axis {
    int64_t size;
    int64_t stride;  // In bytes.

    int64_t reach() const { return (size - 1) * stride; }
  };

  void Move(std::byte* to, const std::byte* from, size_t axes) const {
    if (axes == 0) return CopyBytes(to, from, length_);
    const auto [size, stride] = axes_[axes - 1];
    for (int64_t i = 0; i < size; ++i) Move(to + i * stride, from + i * stride, axes - 1);
  }

  int64_t length_;
  std::vector<Axis> axes_;  // Along which runs repeat, from the innermost.
  bool includes_gaps_ = false;
};

bool StoredAlike(const at::Tensor& a, const at::Tensor& b) {
  return a.dtype() == b.dtype() && a.sizes() == b.sizes() && a.strides() == b.strides() &&
         a.is_conj() == b.is_conj() && a.is_neg() == b.is_neg();
}

}  // namespace

at::Tensor BlankOnHost(const at::Tensor& tensor) {
  at::Tensor blank =
      at::detail::empty_strided_cpu(tensor.sizes(), tensor.strides(), tensor.scalar_type());
  blank._set_conj(tensor.is_conj());
  blank._set_neg(tensor.is_neg());
  return blank;
}

at::Tensor CopyOnHost(const at::Tensor& tensor) {
  at::Tensor copy = BlankOnHost(tensor);
  Runs(tensor).Move(copy, tensor);
  return copy;
}

void Copy(const at::Tensor& to, const at::Tensor& from) {
  if (from._is_zerotensor()) {  // It has no bytes.
    to.zero_();
    return;
  }
  const Runs runs(to);
  if (StoredAlike(to, from) && to.is_non_overlapping_and_dense()) return runs.Move(to, from);

  // The CPU converts, broadcasts and rearranges.
  const at::Tensor values = OnDevice(from) ? CopyOnHost(from) : from;
  if (!OnDevice(to)) {
    to.copy_(values);
    return;
  }
  const at::Tensor staged = runs.includes_gaps() ? CopyOnHost(to) : BlankOnHost(to);
  runs.Move(to, staged.copy_(values));
}

}  // namespace vnpu::pytorch
