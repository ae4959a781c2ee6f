// The values of an operator's attributes, in the order of their definition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gert {

class ContinuousVector {
 public:
  ContinuousVector(const void* elements, size_t size) : elements_(elements), size_(size) {}

  const void* GetData() const { return elements_; }
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }

 private:
  const void* elements_;
  size_t size_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

// Its elements are ContinuousVectors.
class ContinuousVectorVector : public ContinuousVector {
 public:
  const ContinuousVector* Get(size_t index) const {
    return index < GetSize() ? static_cast<const ContinuousVector*>(GetData()) + index : nullptr;
  }
};

// A getter gives null past the last attribute. As in the framework, none checks the type.
class RuntimeAttrs {
 public:
  explicit RuntimeAttrs(std::vector<const void*> values = {}) : values_(std::move(values)) {}

  size_t GetAttrNum() const { return values_.size(); }
  template <typename T>
  const T* GetAttrPointer(size_t index) const {
    return index < values_.size() ? static_cast<const T*>(values_[index]) : nullptr;
  }

  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

 private:
  std::vector<const void*> values_;
};

}  // namespace gert
