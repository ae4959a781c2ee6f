// IMPL_OP and its kin, which give an operator its functions apart from its OpDef.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "vnpu/op_host/contexts.h"

namespace vnpu::op_host {

using InferShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using InferShapeRangeFunction = ge::graphStatus (*)(gert::InferShapeRangeContext*);
using InferDataTypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);
using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using TilingParseFunction = ge::graphStatus (*)(gert::TilingParseContext*);

struct Implementation {
  InferShapeFunction infer_shape = nullptr;
  InferDataTypeFunction infer_types = nullptr;
  TilingFunction tiling = nullptr;
  TilingParseFunction parse = nullptr;
  void* (*new_compile_info)() = nullptr;
  std::vector<int32_t> value_inputs;            // Those whose values the host reads.
  std::vector<std::string> private_attributes;  // Their bytes. They follow the declared ones.
};

Implementation& ImplementationOf(const char* type);

}  // namespace vnpu::op_host

namespace optiling {
struct CompileInfoBase {
  virtual ~CompileInfoBase() = default;
};
}  // namespace optiling

namespace gert {

enum class TilingPlacement : uint8_t { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  using InferShapeKernelFunc = vnpu::op_host::InferShapeFunction;
  using InferShapeRangeKernelFunc = vnpu::op_host::InferShapeRangeFunction;
  using InferDataTypeKernelFunc = vnpu::op_host::InferDataTypeFunction;
  using TilingKernelFunc = vnpu::op_host::TilingFunction;
  using TilingParseFunc = vnpu::op_host::TilingParseFunction;

  explicit OpImplRegisterV2(const char* type) : to_(&vnpu::op_host::ImplementationOf(type)) {}

  OpImplRegisterV2& InferShape(InferShapeKernelFunc function) {
    to_->infer_shape = function;
    return *this;
  }
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) {
    to_->infer_types = function;
    return *this;
  }
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
  OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t /*capacity*/ = 0) {
    to_->tiling = function;
    return *this;
  }
  template <typename CompileInfo>
  OpImplRegisterV2& TilingParse(TilingParseFunc function) {
    to_->parse = function;
    to_->new_compile_info = []() -> void* { return new CompileInfo(); };
    return *this;
  }

  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                               std::initializer_list<TilingPlacement> = {}) {
    return InputsDataDependency(inputs);
  }

  OpImplRegisterV2& PrivateAttr(const char* /*name*/, const char* text = "") {
    to_->private_attributes.emplace_back(text);
    return *this;
  }
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  OpImplRegisterV2& PrivateAttr(const char* /*name*/, T value) {
    const std::conditional_t<std::is_integral_v<T>, int64_t, float> stored = value;
    to_->private_attributes.emplace_back(reinterpret_cast<const char*>(&stored), sizeof(stored));
    return *this;
  }

  // These serve graphs and the search for a precompiled kernel.
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc /*function*/) { return *this; }
  OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }
  OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }

 private:
  vnpu::op_host::Implementation* to_;
};

}  // namespace gert

#define VNPU_JOIN_NOW(a, b) a##b
#define VNPU_JOIN(a, b) VNPU_JOIN_NOW(a, b)

#define IMPL_OP(Type)                                                                   \
  [[maybe_unused]] static ::gert::OpImplRegisterV2 VNPU_JOIN(vnpu_impl_, __COUNTER__) = \
      ::gert::OpImplRegisterV2(#Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
// Tiling that could run on the device's own CPU runs on the host.
#define DEVICE_IMPL_OP_OPTILING(Type) IMPL_OP(Type)
