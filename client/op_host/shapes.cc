#include <algorithm>

#include "vnpu/op_host/inference_utilities.h"
#include "vnpu/op_host/log.h"
#include "vnpu/op_host/shape_utilities.h"

namespace Ops::Base {

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

bool IsUnknownShape(const gert::Shape& shape) {
  for (size_t i = 0; i < shape.GetDimNum(); ++i) {
    if (shape[i] == ge::UNKNOWN_DIM) return true;
  }
  return false;
}

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t i = 0; i < rank; ++i) shape.AppendDim(ge::UNKNOWN_DIM);
}

std::string ToString(const gert::Shape& shape) {
  std::string text = "[";
  for (size_t i = 0; i < shape.GetDimNum(); ++i) {
    if (i > 0) text += ", ";
    text += std::to_string(shape[i]);
  }
  return text + "]";
}

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
  if (a->GetDimNum() < b->GetDimNum()) std::swap(a, b);
  gert::Shape common = *a;
  for (size_t i = 0; i < b->GetDimNum(); ++i) {
    int64_t& size = common[a->GetDimNum() - b->GetDimNum() + i];
    if (size == 1) size = b->GetDim(i);
    if (b->GetDim(i) != 1 && b->GetDim(i) != size) return false;
  }
  *result = common;
  return true;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  const gert::Shape* input = context->GetInputShape(0);
  if (input == nullptr) return ge::GRAPH_FAILED;
  for (size_t i = 0; i < context->GetOutputsNum(); ++i) *context->GetOutputShape(i) = *input;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  gert::Shape* output = context->GetOutputShape(0);
  if (output == nullptr || inputs > context->GetInputsNum()) return ge::GRAPH_FAILED;
  output->SetScalar();
  for (size_t i = 0; i < inputs; ++i) {
    const gert::Shape* input = context->GetInputShape(i);
    if (BroadcastShape(output, input, output)) continue;
    OP_LOGE(context, "%s and %s do not broadcast", ToString(*output).c_str(),
            ToString(*input).c_str());
    return ge::GRAPH_FAILED;
  }
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}

}  // namespace Ops::Base
