// Arrays in a core's local memories, such as `__ubuf__ half tile[128];`.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/runtime.h"

namespace vnpu::ascendc {

// The address of the array that `declaration` identifies. It is chosen when a core first reaches
// the declaration, and holds until the kernel ends.
void* PlaceLocalArray(const void* declaration, Memory memory, int64_t bytes, const char* name,
                      Line line);

// `vnpu cc` rewrites the declaration to
//   half (&tile)[128] = LocalArray(Memory::UB, "tile", [] {});
// The lambda's type differs for each declaration, and for each instance of one in a template.
template <typename Declaration>
class LocalArray {
 public:
  LocalArray(Memory memory, const char* name, Declaration /*unique*/, Line line = {})
      : memory_(memory), name_(name), line_(line) {}

  template <typename Array>
  operator Array&() const {
    static char identity;
    return *static_cast<Array*>(PlaceLocalArray(&identity, memory_, sizeof(Array), name_, line_));
  }

 private:
  Memory memory_;
  const char* name_;
  Line line_;
};

}  // namespace vnpu::ascendc
