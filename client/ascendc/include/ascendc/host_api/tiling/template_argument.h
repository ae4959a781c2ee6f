// Tiling keys that encode a kernel's template arguments.
//
// ASCENDC_TPL_ARGS_DECL lists the parameters and ASCENDC_TPL_SEL the combinations that exist. A
// host gets the key of one from GET_TPL_TILING_KEY, and a launch gets its kernel type.
#pragma once

#include "vnpu/ascendc/template_keys.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// In the order of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
#define ASCENDC_TPL_AICORE 6
#define ASCENDC_TPL_VECTORCORE 7
#define ASCENDC_TPL_MIX_AICORE 8
#define ASCENDC_TPL_MIX_VECTOR_CORE 9

// Whatever type or format that tensor of the operator has.
#define ASCENDC_TPL_INPUT(index) ::vnpu::ascendc::kAnyArgument
#define ASCENDC_TPL_OUTPUT(index) ::vnpu::ascendc::kAnyArgument

#define VNPU_TPL(name, kind, bits, ...)                                                     \
  ::vnpu::ascendc::TemplateParameter(#name, ::vnpu::ascendc::TemplateParameter::kind, bits, \
                                     __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_DECL(name, ...) VNPU_TPL(name, kValue, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) VNPU_TPL(name, kValue, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) VNPU_TPL(name, kValue, 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) VNPU_TPL(name, kValue, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) VNPU_TPL(name, kUnsigned, bits, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) VNPU_TPL(name, kSharedKernelType, 8, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) VNPU_TPL(name, kUnsigned, 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) VNPU_TPL(kernel_type, kKernelType, 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) VNPU_TPL(deterministic, kRemark, 0, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(type) VNPU_TPL(type, kRemark, 0, 0)

// Functions, so that a source which never asks pays nothing at run time.
#define ASCENDC_TPL_ARGS_DECL(op, ...)                                                          \
  [[maybe_unused]] static inline ::vnpu::ascendc::TemplateParameters vnpu_tiling_parameters() { \
    return {__VA_ARGS__};                                                                       \
  }                                                                                             \
  static_assert(true)
#define ASCENDC_TPL_ARGS_SEL(...) \
  ::vnpu::ascendc::TemplateParameters { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)                                                                    \
  [[maybe_unused]] static inline ::vnpu::ascendc::TemplateSelections vnpu_tiling_selections() { \
    return {__VA_ARGS__};                                                                       \
  }                                                                                             \
  static_assert(true)

#define GET_TPL_TILING_KEY(...)                                                        \
  ::vnpu::ascendc::EncodeTilingKey(vnpu_tiling_parameters(), vnpu_tiling_selections(), \
                                   ::vnpu::ascendc::AsNumbers(__VA_ARGS__))
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

// The framework's numbers for types and formats.
enum : uint8_t {
  C_DT_FLOAT = 0,
  C_DT_FLOAT16 = 1,
  C_DT_INT8 = 2,
  C_DT_INT32 = 3,
  C_DT_UINT8 = 4,
  C_DT_INT16 = 6,
  C_DT_UINT16 = 7,
  C_DT_UINT32 = 8,
  C_DT_INT64 = 9,
  C_DT_UINT64 = 10,
  C_DT_DOUBLE = 11,
  C_DT_BOOL = 12,
  C_DT_COMPLEX64 = 16,
  C_DT_BF16 = 27,
  C_DT_INT4 = 29,
  C_DT_UINT1 = 30,
  C_DT_INT2 = 31,
  C_DT_COMPLEX32 = 33,
  C_DT_HIFLOAT8 = 34,
  C_DT_FLOAT8_E5M2 = 35,
  C_DT_FLOAT8_E4M3FN = 36,
  C_DT_FLOAT4_E2M1 = 40,
  C_DT_FLOAT4_E1M2 = 41,
  C_FORMAT_NCHW = 0,
  C_FORMAT_NHWC = 1,
  C_FORMAT_ND = 2,
  C_FORMAT_NC1HWC0 = 3,
  C_FORMAT_FRACTAL_Z = 4,
  C_FORMAT_HWCN = 16,
  C_FORMAT_NDHWC = 27,
  C_FORMAT_FRACTAL_NZ = 29,
  C_FORMAT_NCDHW = 30,
  C_FORMAT_DHWCN = 31,
  C_FORMAT_NDC1HWC0 = 32,
  C_FORMAT_FRACTAL_Z_3D = 33
};
