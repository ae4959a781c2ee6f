// The shapes that host code gives to the libraries' tiling functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<int64_t> sizes) : sizes_(std::move(sizes)) {}
  Shape(std::initializer_list<int64_t> sizes) : sizes_(sizes) {}

  size_t GetDimNum() const { return sizes_.size(); }
  // 0 past the last.
  int64_t GetDim(size_t index) const { return index < sizes_.size() ? sizes_[index] : 0; }
  std::vector<int64_t> GetDims() const { return sizes_; }
  int64_t GetShapeSize() const {
    int64_t product = sizes_.empty() ? 0 : 1;
    for (const int64_t size : sizes_) product *= size;
    return product;
  }

 private:
  std::vector<int64_t> sizes_;
};

}  // namespace ge
