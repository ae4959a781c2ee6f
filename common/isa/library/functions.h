// Looks up the rows of vnpu/detail/library.def.
#pragma once

#include "common/isa/library/contract.h"

namespace vnpu::library {

// Null if there is none.
const Function* FindFunction(Library number);

}  // namespace vnpu::library
