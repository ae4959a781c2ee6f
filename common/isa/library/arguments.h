// The arguments of the Library instruction. A call has more tensors than an instruction has
// operands, so each is an argument: a place in UB, and a type.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "vnpu/detail/library.h"
#include "vnpu/detail/vector_op.h"
#include "vnpu/types.h"

namespace vnpu {

inline constexpr auto kLibraryOp = static_cast<VectorOp>(128);
inline constexpr int kMaxLibraryTensors = 10;

struct LibraryArguments {
  static constexpr int64_t kBlockBytes = 32;
  static constexpr int64_t kLastBlock = 16383;
  static constexpr int64_t kLargestSize = (1 << 24) - 1;

  struct Tensor {
    bool present = false;
    DataType type = DataType::kUint8;
    int64_t block = 0;
  };

  Library function = {};
  std::array<Tensor, kMaxLibraryTensors> tensors = {};
  int64_t scratch_block = 0;
  int64_t scratch_bytes = 0;
  bool scratch_is_taken = false;  // The kernel gave none, and may not know of it.
  LibraryParameters parameters;

  template <typename Field>
  void Fields(Field&& field) {
    field("function", function, 255);
    for (Tensor& tensor : tensors) field("present", tensor.present, 1);
    for (Tensor& tensor : tensors) field("type", tensor.type, static_cast<int>(DataType::kInt4));
    for (Tensor& tensor : tensors) field("block", tensor.block, kLastBlock);
    field("scratch_block", scratch_block, kLastBlock);
    field("scratch_bytes", scratch_bytes, kLargestSize);
    field("rows", parameters.rows, kLargestSize);
    field("columns", parameters.columns, kLargestSize);
    field("pitch", parameters.pitch, kLargestSize);
    for (int64_t& size : parameters.sizes) field("size", size, kLargestSize);
    for (double& scalar : parameters.scalars) {
      auto words = std::bit_cast<std::array<uint32_t, 2>>(scalar);
      for (uint32_t& word : words) field("scalar_word", word, UINT32_MAX);
      scalar = std::bit_cast<double>(words);
    }
    field("options", parameters.options, 255);
    field("scratch_is_taken", scratch_is_taken, 1);
  }
};

}  // namespace vnpu
