#include "csrc/fallback.h"

#include <ATen/EmptyTensor.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "csrc/copy.h"
#include "csrc/memory.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace vnpu::pytorch {
namespace {

bool IsWritten(const c10::Argument& argument) {
  // The schemas of batch normalisation do not admit to it.
  if (argument.name() == "running_mean" || argument.name() == "running_var") return true;
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

bool IsRead(const c10::FunctionSchema& schema, const c10::Argument& argument) {
  constexpr std::string_view kFills[] = {"aten::fill_", "aten::zero_", "aten::normal_",
                                         "aten::random_", "aten::uniform_"};
  return !argument.is_out() &&
         !(IsWritten(argument) && std::ranges::count(kFills, schema.name()) > 0);
}

bool MakesView(const c10::FunctionSchema& schema) {
  return std::ranges::any_of(schema.returns(), [](const c10::Argument& result) {
    return result.alias_info() != nullptr && !result.alias_info()->isWrite();
  });
}

// On a card too the host must wait, for a value such as `item` gives, or for a shape. `index` has
// the tag only for the sake of masks, which it leaves to `nonzero`.
bool MakesHostWait(const c10::OperatorHandle& op) {
  return op.hasTag(at::Tag::data_dependent_output) ||
         (op.hasTag(at::Tag::dynamic_output_shape) && op.schema().name() != "aten::index");
}

// Replaces each tensor in a value, which may be a list.
template <typename Replace>
void ReplaceTensors(c10::IValue& value, const Replace& replace) {
  if (value.isTensor()) {
    value = replace(value.toTensor());
  } else if (value.isList()) {
    c10::impl::GenericList list = value.toList().copy();
    for (size_t i = 0; i < list.size(); ++i) {
      const c10::IValue element = list.get(i);
      if (element.isTensor()) list.set(i, replace(element.toTensor()));
    }
    value = std::move(list);
  }
}

// The host's copies of one call's tensors.
class Operands {
 public:
  at::Tensor ToHost(const at::Tensor& tensor, bool read, bool written) {
    if (!OnDevice(tensor)) return tensor;
    for (Operand& operand : operands_) {
      if (!operand.device.is_same(tensor)) continue;
      operand.written = operand.written || written;
      if (read && !std::exchange(operand.read, true)) Copy(operand.host, tensor);
      return operand.host;
    }
    operands_.push_back({tensor, read ? CopyOnHost(tensor) : BlankOnHost(tensor), read, written});
    return operands_.back().host;
  }

  void WriteBack() const {
    for (const Operand& operand : operands_) {
      if (!operand.written) continue;
      if (operand.device.sizes() != operand.host.sizes()) {
        operand.device.resize_(operand.host.sizes());
      }
      Copy(operand.device, operand.host);
    }
  }

  at::Tensor ToDevice(const at::Tensor& result) const {
    if (!result.defined()) return result;
    for (const Operand& operand : operands_) {
      if (operand.host.is_same(result)) return operand.device;
    }
    const at::Tensor dense = result.is_non_overlapping_and_dense() ? result : result.contiguous();
    at::Tensor copy = at::detail::empty_strided_generic(
        dense.sizes(), dense.strides(), DeviceAllocator(),
        c10::DispatchKeySet(c10::DispatchKey::PrivateUse1), dense.scalar_type());
    Copy(copy, dense);
    return copy;
  }

 private:
  struct Operand {
    at::Tensor device;
    at::Tensor host;
    bool read;
    bool written;
  };

  std::vector<Operand> operands_;
};

}  // namespace

void RunOnCpu(const c10::OperatorHandle& op, c10::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  TORCH_CHECK_NOT_IMPLEMENTED(schema.name().starts_with("aten::"), schema.name(),
                              " has no implementation for the npu device (PrivateUse1)");
  const c10::DispatchKeySet cpu(c10::DispatchKey::CPU);
  // A view touches no bytes, so the CPU's code makes it from the tensor itself.
  if (MakesView(schema)) return op.redispatchBoxed(cpu, stack);

  Operands operands;
  auto value = stack->end() - std::ssize(schema.arguments());
  for (const c10::Argument& argument : schema.arguments()) {
    if (value->isDevice()) *value = c10::Device(c10::kCPU);
    ReplaceTensors(*value++, [&](const at::Tensor& tensor) {
      return operands.ToHost(tensor, IsRead(schema, argument), IsWritten(argument));
    });
  }
  if (MakesHostWait(op)) c10_npu::getCurrentNPUStream().synchronize();
  op.redispatchBoxed(cpu, stack);
  operands.WriteBack();
  for (value = stack->end() - std::ssize(schema.returns()); value != stack->end(); ++value) {
    ReplaceTensors(*value, [&](const at::Tensor& result) { return operands.ToDevice(result); });
  }
}

}  // namespace vnpu::pytorch
