#include "common/isa/library/functions.h"

#include "common/isa/library/signatures.h"

namespace vnpu::library {
namespace {

using namespace row_terms;

constexpr TypeSet kBits = Of(kUint8, kUint16, kUint32);

constexpr Function kFunctions[] = {
#define VNPU_LIBRARY(number, Name, signature, types, scratch, overlap) \
  {#Name, signatures::signature, types, ScratchRule::scratch, Overlap::overlap},
#include "vnpu/detail/library.def"
};

#define VNPU_LIBRARY(number, Name, ...) static_assert(kFunctions[number].name == #Name);
#include "vnpu/detail/library.def"  // NOLINT(readability-duplicate-include)

}  // namespace

const Function* FindFunction(Library number) {
  const auto index = static_cast<size_t>(number);
  return index < std::size(kFunctions) ? &kFunctions[index] : nullptr;
}

}  // namespace vnpu::library
