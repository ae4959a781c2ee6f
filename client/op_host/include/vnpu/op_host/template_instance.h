// Decodes TILING_KEY_VAR into a kernel's template arguments as it is compiled. load_op puts this
// before the kernel's source, whose ASCENDC_TPL_ARGS_DECL then defines the type VnpuKeyLayout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"

namespace vnpu::op_host {

// One template parameter's share of the key.
template <ascendc::TemplateParameter::Kind kKind, int kWidth, auto... kNumbers>
struct KeyField {
  static constexpr int kBits = kWidth;

  // The inverse of what EncodeTilingKey does.
  static constexpr uint64_t Decode(uint64_t field) {
    if (kKind != ascendc::TemplateParameter::kUnsigned) return field;
    constexpr uint64_t numbers[] = {static_cast<uint64_t>(kNumbers)..., 0};
    const bool has_ranges = numbers[0] != ASCENDC_TPL_UI_LIST;
    size_t next = has_ranges ? 2 : 1;
    for (uint64_t range = 0; has_ranges && range < numbers[1]; ++range, next += 2) {
      const uint64_t length = numbers[next + 1] - numbers[next] + 1;
      if (field < length) return numbers[next] + field;
      field -= length;
    }
    return next + field < sizeof...(kNumbers) ? numbers[next + field] : ascendc::kAnyArgument;
  }

  // ASCENDC_TPL_SEL is written with the same macros.
  operator ascendc::TemplateParameter() const { return {name, kKind, kBits, kNumbers...}; }

  const char* name;
};

template <typename... Fields>
struct KeyLayout {
  explicit KeyLayout(Fields... /*fields*/) {}

  template <uint64_t kKey, size_t kIndex>
  static constexpr uint64_t Argument() {
    static_assert(kIndex < sizeof...(Fields),
                  "the kernel has more template parameters than ASCENDC_TPL_ARGS_DECL");
    using Field = std::tuple_element_t<kIndex, std::tuple<Fields...>>;
    constexpr uint64_t value = Field::Decode(BitsOf(kKey, kIndex));
    static_assert(value != ascendc::kAnyArgument,
                  "the tiling key holds a value that ASCENDC_TPL_ARGS_DECL does not list");
    return value;
  }

 private:
  static constexpr uint64_t BitsOf(uint64_t key, size_t index) {
    constexpr int widths[] = {Fields::kBits...};
    for (size_t i = 0; i < index; ++i) key >>= widths[i];
    return widths[index] < 64 ? key & ((uint64_t{1} << widths[index]) - 1) : key;
  }
};

template <uint64_t kNumber>
struct TypeNumbered;
// NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type.
#define VNPU_NUMBER_TYPE(number, T) \
  template <>                       \
  struct TypeNumbered<number> {     \
    using Type = T;                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
VNPU_NUMBER_TYPE(C_DT_FLOAT, float);
VNPU_NUMBER_TYPE(C_DT_FLOAT16, half);
VNPU_NUMBER_TYPE(C_DT_BF16, bfloat16_t);
VNPU_NUMBER_TYPE(C_DT_DOUBLE, double);
VNPU_NUMBER_TYPE(C_DT_BOOL, bool);
VNPU_NUMBER_TYPE(C_DT_INT4, AscendC::int4b_t);
VNPU_NUMBER_TYPE(C_DT_INT8, int8_t);
VNPU_NUMBER_TYPE(C_DT_INT16, int16_t);
VNPU_NUMBER_TYPE(C_DT_INT32, int32_t);
VNPU_NUMBER_TYPE(C_DT_INT64, int64_t);
VNPU_NUMBER_TYPE(C_DT_UINT8, uint8_t);
VNPU_NUMBER_TYPE(C_DT_UINT16, uint16_t);
VNPU_NUMBER_TYPE(C_DT_UINT32, uint32_t);
VNPU_NUMBER_TYPE(C_DT_UINT64, uint64_t);
#undef VNPU_NUMBER_TYPE

}  // namespace vnpu::op_host

#undef VNPU_TPL
#define VNPU_TPL(name, kind, bits, ...) \
  ::vnpu::op_host::KeyField<::vnpu::ascendc::TemplateParameter::kind, bits, __VA_ARGS__> { #name }

#undef ASCENDC_TPL_ARGS_DECL
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  using VnpuKeyLayout = decltype(::vnpu::op_host::KeyLayout{__VA_ARGS__})
