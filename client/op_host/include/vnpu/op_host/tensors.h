// What host code knows of a tensor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "vnpu/op_host/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& sizes) {
    for (const int64_t size : sizes) AppendDim(size);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  int64_t GetDim(size_t index) const {
    return index < kMaxDimNum ? sizes_[index] : kInvalidDimValue;
  }
  // Raises the rank to hold `index`.
  void SetDim(size_t index, int64_t size) {
    if (index >= kMaxDimNum) return;
    sizes_[index] = size;
    rank_ = std::max(rank_, index + 1);
  }
  Shape& AppendDim(int64_t size) {
    SetDim(rank_, size);
    return *this;
  }
  const int64_t& operator[](size_t index) const { return sizes_[index]; }
  int64_t& operator[](size_t index) { return sizes_[index]; }

  int64_t GetShapeSize() const {
    int64_t product = 1;
    for (size_t i = 0; i < rank_; ++i) {
      if (__builtin_mul_overflow(product, sizes_[i], &product)) return kInvalidDimValue;
    }
    return product;
  }

  bool operator==(const Shape& other) const {
    return std::equal(sizes_, sizes_ + rank_, other.sizes_, other.sizes_ + other.rank_);
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t sizes_[kMaxDimNum] = {};
};

class Stride : public Shape {
 public:
  int64_t GetStride(size_t index) const { return GetDim(index); }
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin,
               const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

// No tensor is converted to another format, so it is stored as it originated.
class StorageFormat {
 public:
  explicit StorageFormat(ge::Format format = ge::FORMAT_ND) : format_(format) {}

  ge::Format GetOriginFormat() const { return format_; }
  ge::Format GetStorageFormat() const { return format_; }

 private:
  ge::Format format_;
};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc(ge::DataType type, ge::Format format) : type_(type), format_(format) {}

  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }

 private:
  ge::DataType type_;
  StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor(ge::DataType type, ge::Format format, const void* values)
      : CompileTimeTensorDesc(type, format), values_(values) {}

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

  // Null unless the operator says that it depends on this input's values.
  const void* GetAddr() const { return values_; }
  template <typename T>
  const T* GetData() const {
    return static_cast<const T*>(values_);
  }

 private:
  StorageShape shape_;
  const void* values_;
};

template <typename T>
class Range {
 public:
  Range(T* least = nullptr, T* most = nullptr) : least_(least), most_(most) {}

  T* GetMin() const { return least_; }
  T* GetMax() const { return most_; }
  void SetMin(T* least) { least_ = least; }
  void SetMax(T* most) { most_ = most; }

 private:
  T* least_;
  T* most_;
};

}  // namespace gert
