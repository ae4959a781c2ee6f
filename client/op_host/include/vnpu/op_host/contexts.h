// What inference and tiling functions are given. node.h tells an index from an ir_index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "vnpu/op_host/node.h"
#include "vnpu/op_host/platform.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(size_t index) const { return ShapeOf(inputs().At(index)); }
  const Shape* GetDynamicInputShape(size_t ir_index, size_t place) const {
    return ShapeOf(inputs().At(ir_index, place));
  }
  const Shape* GetOptionalInputShape(size_t ir_index) const {
    return GetDynamicInputShape(ir_index, 0);
  }
  const Shape* GetRequiredInputShape(size_t ir_index) const {
    return GetDynamicInputShape(ir_index, 0);
  }
  Shape* GetOutputShape(size_t index) {
    touched_outputs_ = true;
    return ShapeOf(outputs().At(index));
  }

  // Tells a function that infers scalars from one that is only a placeholder.
  bool touched_outputs() const { return touched_outputs_; }

 private:
  static Shape* ShapeOf(Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape().MutableOriginShape() : nullptr;
  }

  bool touched_outputs_ = false;
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(size_t index) const { return TypeOf(inputs().At(index)); }
  ge::DataType GetDynamicInputDataType(size_t ir_index, size_t place) const {
    return TypeOf(inputs().At(ir_index, place));
  }
  ge::DataType GetOptionalInputDataType(size_t ir_index) const {
    return GetDynamicInputDataType(ir_index, 0);
  }
  ge::DataType GetRequiredInputDataType(size_t ir_index) const {
    return GetDynamicInputDataType(ir_index, 0);
  }
  ge::DataType GetOutputDataType(size_t index) const { return TypeOf(outputs().At(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    Tensor* output = outputs().At(index);
    if (output == nullptr) return ge::GRAPH_PARAM_INVALID;
    output->SetDataType(type);
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType TypeOf(const Tensor* tensor) {
    return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
  }
};

// Ranges serve graphs with unknown shapes. A function that infers them compiles, and is not called.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  const Range<Shape>* GetInputShapeRange(size_t index) const;
  const Range<Shape>* GetDynamicInputShapeRange(size_t ir_index, size_t place) const;
  const Range<Shape>* GetOptionalInputShapeRange(size_t ir_index) const;
  const Range<Shape>* GetRequiredInputShapeRange(size_t ir_index) const;
  const Range<Tensor>* GetInputTensorRange(size_t index) const;
  Range<Shape>* GetOutputShapeRange(size_t index);
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(vnpu::op_host::Node& node, void* compile_info)
      : ExtendedKernelContext(node), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return &fe::PlatFormInfos::Instance(); }
  // An Ascend C kernel's compilation leaves nothing here.
  const char* GetCompiledJson() const { return "{}"; }
  template <typename T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info_);
  }

 private:
  void* compile_info_;
};

class TilingData {
 public:
  size_t GetCapacity() const { return sizeof(bytes_); }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return bytes_; }
  const void* GetData() const { return bytes_; }

  template <typename T>
  ge::graphStatus Append(const T* values, size_t count) {
    if (size_ > GetCapacity() || count > (GetCapacity() - size_) / sizeof(T)) {
      return ge::GRAPH_FAILED;
    }
    std::memcpy(bytes_ + size_, values, count * sizeof(T));
    size_ += count * sizeof(T);
    return ge::GRAPH_SUCCESS;
  }
  template <typename T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  size_t size_ = 0;
  alignas(64) char bytes_[64 << 10] = {};
};

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(vnpu::op_host::Node& node, const void* compile_info, bool deterministic)
      : ExtendedKernelContext(node), compile_info_(compile_info), deterministic_(deterministic) {}

  const StorageShape* GetInputShape(size_t index) const { return ShapeOf(inputs().At(index)); }
  const StorageShape* GetDynamicInputShape(size_t ir_index, size_t place) const {
    return ShapeOf(inputs().At(ir_index, place));
  }
  const StorageShape* GetOptionalInputShape(size_t ir_index) const {
    return GetDynamicInputShape(ir_index, 0);
  }
  const StorageShape* GetRequiredInputShape(size_t ir_index) const {
    return GetDynamicInputShape(ir_index, 0);
  }
  const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(outputs().At(index)); }

  // Every tensor is contiguous.
  bool InputIsView(size_t /*index*/) const { return false; }
  const Stride* GetInputStride(size_t /*index*/) const { return nullptr; }

  fe::PlatFormInfos* GetPlatformInfo() const { return &fe::PlatFormInfos::Instance(); }
  int32_t GetDeterministic() const { return deterministic_ ? 1 : 0; }
  template <typename T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }

  uint64_t GetTilingKey() const { return key_; }
  ge::graphStatus SetTilingKey(uint64_t key) { return Set(key_, key); }
  uint32_t GetBlockDim() const { return blocks_; }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(blocks_, blocks); }
  uint32_t GetSimdNumBlocks() const { return blocks_; }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return Set(blocks_, blocks); }
  bool NeedAtomic() const { return needs_atomic_; }
  ge::graphStatus SetNeedAtomic(bool needed) { return Set(needs_atomic_, needed); }
  // These two change nothing: a launch has the device to itself, and all of UB.
  uint32_t GetScheduleMode() const { return schedule_mode_; }
  ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(schedule_mode_, mode); }
  uint32_t GetLocalMemorySize() const { return local_memory_; }
  ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(local_memory_, bytes); }

  TilingData* GetRawTilingData() { return &data_; }
  template <typename T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }

  size_t GetWorkspaceNum() const { return workspaces_; }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > kMostWorkspaces) return nullptr;
    workspaces_ = count;
    return workspace_sizes_;
  }

 private:
  static constexpr size_t kMostWorkspaces = 16;

  static const StorageShape* ShapeOf(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape() : nullptr;
  }
  template <typename T>
  static ge::graphStatus Set(T& member, T value) {
    member = value;
    return ge::GRAPH_SUCCESS;
  }

  TilingData data_;
  const void* compile_info_;
  uint64_t key_ = 0;
  size_t workspaces_ = 0;
  size_t workspace_sizes_[kMostWorkspaces] = {};
  uint32_t blocks_ = 0;
  uint32_t schedule_mode_ = 0;
  uint32_t local_memory_ = 0;
  bool deterministic_;
  bool needs_atomic_ = false;
};

}  // namespace gert
