// Each signature lists a function's tensors in order, with their shapes, and checks its sizes.
#pragma once

#include "common/isa/library/contract.h"

namespace vnpu::library::signatures {

// NOLINTBEGIN(readability-redundant-declaration): functions share signatures.
#define VNPU_LIBRARY(number, Name, signature, ...) \
  void signature(Contract& c, const LibraryParameters& p);
#include "vnpu/detail/library.def"
// NOLINTEND(readability-redundant-declaration)

}  // namespace vnpu::library::signatures
