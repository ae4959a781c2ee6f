// Pointers into a core's local memories, and the arrays that kernels declare there.
#include <fmt/core.h>

#include <vector>

#include "client/ascendc/kernel/kernel_core.h"
#include "common/isa/chip.h"
#include "common/isa/cube_arguments.h"
#include "common/isa/names.h"
#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/builtins/local_array.h"

namespace vnpu::ascendc {
namespace {

// Far past any local memory, and below any address of the host's heap, its stacks or GM.
constexpr int64_t kMostLocalAddress = int64_t{1} << 28;

struct PlacedArray {
  const void* declaration;
  Memory memory;
  int64_t begin;
  int64_t end;
};

struct PlacedArrays : std::vector<PlacedArray> {};

int64_t AlignmentIn(Memory memory) {
  return memory == Memory::L0C ? kResultFractalBytes : AlignmentOf(memory);
}

}  // namespace

// Arrays fill UB from its top, away from a TPipe's buffers and from an array of dynamic size. They
// fill the others from byte 0, where Mmad and Fixpipe look for their tables unless told otherwise.
void* PlaceLocalArray(const void* declaration, Memory memory, int64_t bytes, const char* name,
                      Line line) {
  KernelCore& core = KernelCore::Current();
  const int64_t total = core.BytesOf(memory);
  const int64_t alignment = AlignmentIn(memory);
  // In a mixed kernel, each kind of core also passes the other's declarations.
  if (total == 0) return PointerTo(alignment);

  auto& arrays = core.State<PlacedArrays>();
  int64_t used = 0;
  for (const PlacedArray& array : arrays) {
    if (array.declaration == declaration) return PointerTo(array.begin);
    if (array.memory == memory) used += array.end - array.begin;
  }
  const int64_t size = (bytes + alignment - 1) / alignment * alignment;
  if (size > total - used) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("array {} needs {} bytes of {}, but only {} of its {} are free", name, bytes,
                      Name(memory), total - used, total),
          line);
  }
  const int64_t begin = memory == Memory::UB ? total - used - size : used;
  arrays.push_back({declaration, memory, begin, begin + size});
  core.context.AddBuffer({.memory = memory,
                          .begin = begin,
                          .end = begin + size,
                          .file = line.file,
                          .line = line.number,
                          .name = name});
  return PointerTo(begin);
}

Operand LocalOperand(Memory memory, const volatile void* address, DataType type,
                     const Caller& caller) {
  Operand operand = {.offset = reinterpret_cast<intptr_t>(address), .memory = memory, .type = type};
  if (operand.offset > kMostLocalAddress || operand.offset < -kMostLocalAddress) {
    Fault(
        FindingKind::kOutOfBounds,
        fmt::format("{}: an operand must be in {}, but it points to GM or to an ordinary variable",
                    caller.name, Name(memory)),
        caller.line);
  }
  for (const PlacedArray& array : KernelCore::Current().State<PlacedArrays>()) {
    if (array.memory == memory && operand.offset >= array.begin && operand.offset < array.end) {
      operand.limit = array.end;
    }
  }
  return operand;
}

}  // namespace vnpu::ascendc
