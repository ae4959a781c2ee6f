#pragma once

#include <ATen/ATen.h>

#include <functional>
#include <string>
#include <utility>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

// Runs an extension's handler at once, on the caller's thread. A command without one asks for an
// operator of the vendor's, and fails.
class OpCommand {
 public:
  static void RunOpApi(const std::string& name, const PROC_FUNC& handler, bool sync = false) {
    TORCH_CHECK_NOT_IMPLEMENTED(handler != nullptr, name,
                                " is one of the vendor's own operators, which vnpu does not have");
    const c10_npu::NPUStream stream = c10_npu::getCurrentNPUStream();
    const int code = handler();
    TORCH_CHECK(code == 0, name, " failed with error code ", code);
    if (sync) stream.synchronize();
  }

  static void RunOpApiV2(const std::string& name, const PROC_FUNC& handler, bool sync = false) {
    RunOpApi(name, handler, sync);
  }

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }

  OpCommand& SetCustomHandler(PROC_FUNC handler) {
    handler_ = std::move(handler);
    return *this;
  }

  OpCommand& Sync() {
    sync_ = true;
    return *this;
  }

  // These describe a vendor's operator. They exist so that the rest of an extension compiles.
  template <typename... Arguments>
  OpCommand& Input(const Arguments&...) {
    return *this;
  }
  template <typename... Arguments>
  OpCommand& Output(const Arguments&...) {
    return *this;
  }
  template <typename... Arguments>
  OpCommand& Attr(const Arguments&...) {
    return *this;
  }

  void Run() { RunOpApi(name_, handler_, sync_); }

 private:
  std::string name_;
  PROC_FUNC handler_;
  bool sync_ = false;
};

struct OpPreparation {
  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes,
                                                const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
    return at::empty(like.sizes(), like.options());
  }
};

}  // namespace at_npu::native
