// What inference functions share.
#pragma once

#include <cstdint>
#include <string>

#include "vnpu/op_host/contexts.h"

namespace Ops::Base {

bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);

std::string ToString(const gert::Shape& shape);
std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);

}  // namespace Ops::Base
