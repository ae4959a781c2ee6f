#include "vnpu/op_host/types.h"

#include <algorithm>
#include <iterator>

namespace ge {
namespace {

struct TypeRow {
  DataType type;
  const char* name;
  int bits;
};

#define VNPU_ROW(type, bits) {type, #type, bits}
constexpr TypeRow kTypes[] = {
    VNPU_ROW(DT_FLOAT, 32),        VNPU_ROW(DT_FLOAT16, 16),     VNPU_ROW(DT_BF16, 16),
    VNPU_ROW(DT_DOUBLE, 64),       VNPU_ROW(DT_BOOL, 8),         VNPU_ROW(DT_INT2, 2),
    VNPU_ROW(DT_INT4, 4),          VNPU_ROW(DT_INT8, 8),         VNPU_ROW(DT_INT16, 16),
    VNPU_ROW(DT_INT32, 32),        VNPU_ROW(DT_INT64, 64),       VNPU_ROW(DT_UINT1, 1),
    VNPU_ROW(DT_UINT2, 2),         VNPU_ROW(DT_UINT8, 8),        VNPU_ROW(DT_UINT16, 16),
    VNPU_ROW(DT_UINT32, 32),       VNPU_ROW(DT_UINT64, 64),      VNPU_ROW(DT_COMPLEX32, 32),
    VNPU_ROW(DT_COMPLEX64, 64),    VNPU_ROW(DT_COMPLEX128, 128), VNPU_ROW(DT_QINT8, 8),
    VNPU_ROW(DT_QINT16, 16),       VNPU_ROW(DT_QINT32, 32),      VNPU_ROW(DT_QUINT8, 8),
    VNPU_ROW(DT_QUINT16, 16),      VNPU_ROW(DT_HIFLOAT8, 8),     VNPU_ROW(DT_FLOAT8_E5M2, 8),
    VNPU_ROW(DT_FLOAT8_E4M3FN, 8), VNPU_ROW(DT_FLOAT8_E8M0, 8),  VNPU_ROW(DT_FLOAT6_E3M2, 6),
    VNPU_ROW(DT_FLOAT6_E2M3, 6),   VNPU_ROW(DT_FLOAT4_E2M1, 4),  VNPU_ROW(DT_FLOAT4_E1M2, 4),
    VNPU_ROW(DT_STRING, 0),
};
#undef VNPU_ROW

TypeRow RowOf(DataType type) {
  const TypeRow* row = std::ranges::find(kTypes, type, &TypeRow::type);
  return row != std::end(kTypes) ? *row : TypeRow{type, "DT_UNDEFINED", 0};
}

}  // namespace

int GetSizeByDataType(DataType type) {
  const int bits = RowOf(type).bits;
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t elements, DataType type) {
  const int bits = RowOf(type).bits;
  return bits == 0 || elements < 0 ? -1 : (elements * bits + 7) / 8;
}

std::string TypeUtils::DataTypeToSerialString(DataType type) { return RowOf(type).name; }

std::string TypeUtils::FormatToSerialString(Format format) {
#define VNPU_NAME(name, number) {FORMAT_##name, #name},
  static constexpr std::pair<Format, const char*> kNames[] = {VNPU_FORMATS(VNPU_NAME)};
#undef VNPU_NAME
  for (const auto& [known, name] : kNames) {
    if (known == GetPrimaryFormat(format)) return name;
  }
  return "RESERVED";
}

AscendString TypeUtils::DataTypeToAscendString(DataType type) { return RowOf(type).name; }

AscendString TypeUtils::FormatToAscendString(Format format) {
  return FormatToSerialString(format).c_str();
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& bytes) {
  const int size = GetSizeByDataType(type);
  if (size > 0) bytes = size;
  return size > 0;
}

}  // namespace ge
