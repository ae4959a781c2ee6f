// What the Ascend C headers need from their runtime library. Every function here acts on the
// core whose thread calls it. Not a stable interface.
#pragma once

// First, as the standard headers must see its macros.
#ifdef __VNPU_CC__
#include "vnpu/ascendc/raw_access.h"
#include "vnpu/ascendc/version_check.h"
#endif

#include <cstdint>
#include <string_view>

#include "vnpu/detail/finding_kind.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::ascendc {

// A line of the user's source. As a last parameter `Line line = {}`, it is the caller's.
struct Line {
  // Keeps braced arguments such as {0, 0} from converting to a Line.
  enum class Tag : uint8_t {};

  constexpr Line(Tag /*tag*/ = {}, const char* file = __builtin_FILE(),
                 uint32_t number = __builtin_LINE())
      : file(file), number(number) {}

  // The same line, for an instruction that the library issues on its behalf.
  constexpr Line ByLibrary() const {
    Line line = *this;
    line.library = true;
    return line;
  }

  const char* file;
  uint32_t number;
  bool library = false;
};

// Once the launch has been stopped, these three do not return: the core's kernel just ends.
// As in the vendor's library, a cube core skips vector instructions; their value is then 0.
void Post(const Instruction& instruction, Line line);
uint64_t Evaluate(const Instruction& instruction, Line line);
[[noreturn]] void Fault(FindingKind kind, const char* message, Line line);

// Stops the launch, saying that vnpu does not implement `what`.
[[noreturn]] void NotImplemented(std::string_view what, Line line);

// The __NPU_ARCH__ of the chip that the kernel runs on.
int Architecture();
// The size of one of this core's local memories; 0 if it has none.
int64_t BytesOf(Memory memory);

}  // namespace vnpu::ascendc
