// What the ASCENDC_TPL macros become. Not a stable interface.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

// As an argument or an allowed value, it matches any other.
constexpr uint64_t kAnyArgument = UINT64_MAX;

template <typename... Values>
std::vector<uint64_t> AsNumbers(Values... values) {
  return {static_cast<uint64_t>(values)...};
}

struct TemplateParameter {
  enum Kind : uint8_t {
    kValue,             // The key holds the value.
    kUnsigned,          // The key holds its place in a list, which `numbers` abbreviates.
    kSharedKernelType,  // As kValue, and also the kernel's type.
    kKernelType,        // This and the next are no template arguments.
    kRemark,
  };

  template <typename... Values>
  TemplateParameter(const char* name, Kind kind, int bits, Values... values)
      : name(name), kind(kind), bits(bits), numbers(AsNumbers(values...)) {}

  const char* name;
  Kind kind;
  int bits;
  std::vector<uint64_t> numbers;
};

using TemplateParameters = std::vector<TemplateParameter>;
using TemplateSelections = std::vector<TemplateParameters>;

// The first parameter has the lowest bits. Arguments that no selection allows end the program.
uint64_t EncodeTilingKey(const TemplateParameters& parameters, const TemplateSelections& selections,
                         const std::vector<uint64_t>& arguments, Line line = {});

// Answers the probe with the kernel type of the selection that allows `arguments`, if it has one.
void DeclareSelection(const TemplateSelections& selections,
                      std::initializer_list<uint64_t> arguments);

}  // namespace vnpu::ascendc
