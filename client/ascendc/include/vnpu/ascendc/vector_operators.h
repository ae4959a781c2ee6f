// Operators on whole tensors: `z = a * b` covers all of z, and `bits = a < b` all of a.
#pragma once

#include "vnpu/ascendc/vector_call.h"

namespace vnpu::ascendc {

// The right side of an operator with its line, since an operator cannot have a defaulted parameter.
template <typename T>
struct Term {
  Term(const AscendC::LocalTensor<T>& tensor, Line line = {}) : tensor(tensor), line(line) {}

  AscendC::LocalTensor<T> tensor;
  Line line;
};

template <typename T>
struct [[nodiscard]] Arithmetic {
  void AssignTo(const AscendC::LocalTensor<T>& dst) const {
    VectorCall(op, right.line)
        .With(dst.operand())
        .With(left.operand())
        .With(right.tensor.operand())
        .Whole(dst.GetSize());
  }

  VectorOp op;
  AscendC::LocalTensor<T> left;
  Term<T> right;
};

template <typename T>
struct [[nodiscard]] Relation {
  template <typename U>
  void AssignTo(const AscendC::LocalTensor<U>& dst) const {
    VectorCall(VectorOp::kCompare, right.line)
        .With(dst.operand())
        .With(left.operand())
        .With(right.tensor.operand())
        .Mode(comparison)
        .Whole(left.GetSize());
  }

  Comparison comparison;
  AscendC::LocalTensor<T> left;
  Term<T> right;
};

}  // namespace vnpu::ascendc

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define VNPU_OPERATOR(symbol, Result, what)                             \
  template <typename T>                                                 \
  vnpu::ascendc::Result<T> operator symbol(                             \
      const LocalTensor<T>& left,                                       \
      const vnpu::ascendc::NonDeduced<vnpu::ascendc::Term<T>>& right) { \
    return {vnpu::what, left, right};                                   \
  }

// NOLINTEND(bugprone-macro-parentheses)

VNPU_OPERATOR(+, Arithmetic, VectorOp::kAdd)
VNPU_OPERATOR(-, Arithmetic, VectorOp::kSub)
VNPU_OPERATOR(*, Arithmetic, VectorOp::kMul)
VNPU_OPERATOR(/, Arithmetic, VectorOp::kDiv)
VNPU_OPERATOR(&, Arithmetic, VectorOp::kAnd)
VNPU_OPERATOR(|, Arithmetic, VectorOp::kOr)
VNPU_OPERATOR(<, Relation, Comparison::kLT)
VNPU_OPERATOR(>, Relation, Comparison::kGT)
VNPU_OPERATOR(==, Relation, Comparison::kEQ)
VNPU_OPERATOR(<=, Relation, Comparison::kLE)
VNPU_OPERATOR(>=, Relation, Comparison::kGE)
VNPU_OPERATOR(!=, Relation, Comparison::kNE)
#undef VNPU_OPERATOR

}  // namespace AscendC
