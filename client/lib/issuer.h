#pragma once

#include <cstdint>
#include <string_view>

#include "common/isa/warning.h"
#include "vnpu/call_options.h"
#include "vnpu/detail/finding_kind.h"
#include "vnpu/detail/instruction.h"
#include "vnpu/tensor.h"

namespace vnpu {

// Issues one attached client's instructions: the layer under Core, scripts and Ascend C.
// One thread at a time may use it. Every call throws as Core's do.
class Issuer {
 public:
  virtual ~Issuer() = default;

  virtual const Role& role() const = 0;

  virtual void Post(const Instruction& instruction, const Where& where) = 0;
  // A blocking call, or with kPosted the same as Post.
  virtual void Call(const Instruction& instruction, Wait wait, const Where& where) = 0;
  // Waits for the instruction's value. Scalar reads are served from a window of nearby bytes where
  // that is sure to give the same value, and are then only posted for checking.
  virtual uint64_t Evaluate(const Instruction& instruction, const Where& where) = 0;
  // Stops the launch with a finding that the client made, and throws Aborted.
  [[noreturn]] virtual void Fault(FindingKind kind, std::string_view message,
                                  const Where& where) = 0;
  // Posts a finding that the client made, and goes on.
  virtual void Warn(const Warning& warning, const Where& where) = 0;
  virtual void Finish() = 0;
};

inline Operand OperandOf(const Tensor& tensor) {
  return {.offset = tensor.offset,
          .limit = tensor.limit,
          .allocation = tensor.allocation,
          .memory = tensor.memory,
          .type = tensor.type};
}

}  // namespace vnpu
