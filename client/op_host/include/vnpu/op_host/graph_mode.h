// What host code declares for graphs. It compiles, and is never called.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "vnpu/op_host/types.h"

namespace ge {

class TensorDesc {
 public:
  Shape GetShape() const;
  Shape GetOriginShape() const;
  DataType GetDataType() const;
  Format GetFormat() const;
  Format GetOriginFormat() const;
};

class Operator {
 public:
  graphStatus GetName(AscendString& name) const;
  size_t GetInputsSize() const;
  TensorDesc GetInputDesc(uint32_t index) const;
  TensorDesc GetInputDesc(const std::string& name) const;
  TensorDesc GetInputDescByName(const char* name) const;
  TensorDesc GetOutputDesc(uint32_t index) const;
  TensorDesc GetOutputDesc(const std::string& name) const;
  TensorDesc GetOutputDescByName(const char* name) const;
  template <typename Name, typename T>
  graphStatus GetAttr(const Name& name, T& value) const;
};

}  // namespace ge

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

struct OpCheckFuncHelper {
  OpCheckFuncHelper(const char* /*purpose*/, const char* /*type*/, OP_CHECK_FUNC /*function*/) {}
};

}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
