// The framework's statuses, formats and strings. Element types are in graph/types.h.
#pragma once

#include <cstdint>
#include <string>

#include "graph/types.h"

// NOLINTBEGIN(readability-identifier-naming): the names are the vendor's.
namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xffffffff;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;

using Status = uint32_t;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;

// The size of a type that is narrower than a byte is this plus its bits.
constexpr int kDataTypeSizeBitOffset = 1000;

// X(NAME, number)
#define VNPU_FORMATS(X)   \
  X(NCHW, 0)              \
  X(NHWC, 1)              \
  X(ND, 2)                \
  X(NC1HWC0, 3)           \
  X(FRACTAL_Z, 4)         \
  X(NC1HWC0_C04, 12)      \
  X(FRACTAL_Z_C04, 13)    \
  X(CHWN, 14)             \
  X(HWCN, 16)             \
  X(NDHWC, 27)            \
  X(FRACTAL_NZ, 29)       \
  X(NCDHW, 30)            \
  X(DHWCN, 31)            \
  X(NDC1HWC0, 32)         \
  X(FRACTAL_Z_3D, 33)     \
  X(NC, 35)               \
  X(DHWNC, 36)            \
  X(RESERVED, 40)         \
  X(ALL, 41)              \
  X(NULL, 42)             \
  X(NCL, 47)              \
  X(C1HWNC, 49)           \
  X(FRACTAL_NZ_C0_16, 50) \
  X(FRACTAL_NZ_C0_32, 51) \
  X(FRACTAL_NZ_C0_2, 52)  \
  X(FRACTAL_NZ_C0_4, 53)  \
  X(FRACTAL_NZ_C0_8, 54)  \
  X(END, 55)              \
  X(MAX, 255)

enum Format : int32_t {
#define VNPU_ENUMERATOR(name, number) FORMAT_##name = (number),
  VNPU_FORMATS(VNPU_ENUMERATOR)
#undef VNPU_ENUMERATOR
};

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }

// Both are -1 for a type without a size.
int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t elements, DataType type);

class AscendString {
 public:
  AscendString(const char* text = nullptr) : text_(text != nullptr ? text : "") {}

  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

struct TypeUtils {
  static std::string DataTypeToSerialString(DataType type);
  static std::string FormatToSerialString(Format format);
  static AscendString DataTypeToAscendString(DataType type);
  static AscendString FormatToAscendString(Format format);
  static bool GetDataTypeLength(DataType type, uint32_t& bytes);
};

}  // namespace ge
// NOLINTEND(readability-identifier-naming)
