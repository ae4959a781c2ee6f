// One call of an operator: its tensors and attributes.
//
// An `index` counts the tensors that were given: an optional one that is absent has none, and a
// list has several. An `ir_index` counts the inputs or outputs that the OpDef declares.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnpu/op_host/attributes.h"
#include "vnpu/op_host/tensors.h"

namespace gert {

// Which tensors belong to one declared input or output.
struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }

  size_t start;
  size_t count;
};

}  // namespace gert

namespace vnpu::op_host {

// The inputs, or the outputs. Whatever is not there is null.
struct Operands {
  gert::Tensor* At(size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }
  gert::Tensor* At(size_t ir_index, size_t place) {
    const gert::AnchorInstanceInfo* group = GroupAt(ir_index);
    return group != nullptr && place < group->count ? At(group->start + place) : nullptr;
  }
  const gert::AnchorInstanceInfo* GroupAt(size_t ir_index) const {
    return ir_index < groups.size() ? &groups[ir_index] : nullptr;
  }

  std::vector<gert::Tensor> tensors;
  std::vector<gert::AnchorInstanceInfo> groups;
};

struct Node {
  std::string type;
  Operands inputs;
  Operands outputs;
  gert::RuntimeAttrs attributes;
};

}  // namespace vnpu::op_host

namespace gert {

class ComputeNodeInfo {
 public:
  explicit ComputeNodeInfo(vnpu::op_host::Node& node) : node_(node) {}

  const char* GetNodeType() const { return node_.type.c_str(); }
  const char* GetNodeName() const { return GetNodeType(); }
  const RuntimeAttrs* GetAttrs() const { return &node_.attributes; }

  size_t GetInputsNum() const { return inputs().tensors.size(); }
  size_t GetOutputsNum() const { return outputs().tensors.size(); }
  size_t GetIrInputsNum() const { return inputs().groups.size(); }
  size_t GetIrOutputsNum() const { return outputs().groups.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const {
    return inputs().GroupAt(ir_index);
  }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const {
    return outputs().GroupAt(ir_index);
  }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs().At(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs().At(index); }

 protected:
  vnpu::op_host::Operands& inputs() const { return node_.inputs; }
  vnpu::op_host::Operands& outputs() const { return node_.outputs; }

 private:
  vnpu::op_host::Node& node_;
};

// What all contexts have.
class ExtendedKernelContext : public ComputeNodeInfo {
 public:
  using ComputeNodeInfo::ComputeNodeInfo;

  const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
  size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const {
    return GetInputInstanceInfo(ir_index);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const {
    return GetOutputInstanceInfo(ir_index);
  }

  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return inputs().At(index); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return outputs().At(index); }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t place) const {
    return inputs().At(ir_index, place);
  }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const {
    return inputs().At(ir_index, 0);
  }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const {
    return inputs().At(ir_index, 0);
  }

  const Tensor* GetInputTensor(size_t index) const { return inputs().At(index); }
  const Tensor* GetDynamicInputTensor(size_t ir_index, size_t place) const {
    return inputs().At(ir_index, place);
  }
  const Tensor* GetOptionalInputTensor(size_t ir_index) const { return inputs().At(ir_index, 0); }
  const Tensor* GetRequiredInputTensor(size_t ir_index) const { return inputs().At(ir_index, 0); }
};

}  // namespace gert
