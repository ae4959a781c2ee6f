// Posts a call of a vector library. common/isa/library/signatures.cc says what each one takes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "vnpu/ascendc/tensor.h"
#include "vnpu/detail/library.h"

namespace vnpu::ascendc {

// A LocalTensor of any type, or none.
struct AnyTensor {
  AnyTensor() = default;
  template <typename T>
  AnyTensor(const AscendC::LocalTensor<T>& tensor)
      : operand(tensor.operand()), bytes(tensor.GetLength()), given(true) {}

  AnyTensor If(bool wanted) const { return wanted ? *this : AnyTensor(); }
  AnyTensor As(DataType type) const {
    AnyTensor view = *this;
    view.operand.type = type;
    return view;
  }
  // As unsigned integers, for a call that only moves its elements.
  AnyTensor Bits() const {
    switch (SizeOf(operand.type)) {
      case 1:
        return As(DataType::kUint8);
      case 2:
        return As(DataType::kUint16);
      case 4:
        return As(DataType::kUint32);
      default:
        return *this;
    }
  }
  // `count` of its elements, rounded up to whole blocks.
  int64_t Padded(int64_t count) const {
    const int64_t block = 32 / SizeOf(operand.type);
    return (count + block - 1) / block * block;
  }

  Operand operand;
  int64_t bytes = 0;
  bool given = false;
};

template <typename T>
double ValueOf(T scalar) {
  return static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(scalar);
}

class LibraryCall {
 public:
  // Without `scratch`, it takes what the core's TPipe has left of UB.
  LibraryCall(Library function, Line line, const AnyTensor& scratch = {})
      : function_(function), line_(line), scratch_(scratch) {}

  LibraryCall& Count(int64_t count) { return Shape(1, count, count); }
  LibraryCall& Shape(int64_t rows, int64_t columns) { return Shape(rows, columns, columns); }
  LibraryCall& Shape(int64_t rows, int64_t columns, int64_t pitch) {
    parameters_.rows = rows;
    parameters_.columns = columns;
    parameters_.pitch = pitch;
    return *this;
  }
  LibraryCall& Sizes(int64_t first, int64_t second = 0, int64_t third = 0, int64_t fourth = 0) {
    parameters_.sizes[0] = first;
    parameters_.sizes[1] = second;
    parameters_.sizes[2] = third;
    parameters_.sizes[3] = fourth;
    return *this;
  }
  LibraryCall& Scalars(double first, double second = 0) {
    parameters_.scalars[0] = first;
    parameters_.scalars[1] = second;
    return *this;
  }
  LibraryCall& Option(LibraryOption option, bool on = true) {
    parameters_.options |= (on ? 1U : 0U) << static_cast<int>(option);
    return *this;
  }
  LibraryCall& WithoutScratchIf(bool needs_none) {
    uses_scratch_ = !needs_none;
    return *this;
  }
  // Stops the launch with a bad-argument, unless `condition` holds.
  LibraryCall& Require(bool condition, const char* rule);

  // A cube core skips both. The second waits for the call's result.
  void Post(std::initializer_list<AnyTensor> tensors) const;
  uint64_t Evaluate(std::initializer_list<AnyTensor> tensors) const;

 private:
  Instruction Check(std::initializer_list<AnyTensor> tensors) const;

  Library function_;
  Line line_;
  AnyTensor scratch_;
  bool uses_scratch_ = true;
  LibraryParameters parameters_;
};

}  // namespace vnpu::ascendc
