// Pointers into a core's local memories, and the arrays that kernels declare there.
#include <fmt/core.h>

#include <vector>

#include "client/ascendc/kernel/kernel_core.h"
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
  switch (memory) {
    case Memory::UB:
    case Memory::L1:
      return 32;
    case Memory::L0A:
    case Memory::L0B:
    case Memory::L0C:
      return 512;
    default:
      return 128;
  }
}

void* PointerTo(int64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

// Arrays fill a memory from its top, away from a TPipe's buffers and from an array of dynamic size.
void* PlaceLocalArray(const void* declaration, Memory memory, int64_t bytes, const char* name,
                      Line line) {
  KernelCore& core = KernelCore::Current();
  int64_t free = core.BytesOf(memory);
  // In a mixed kernel, each kind of core also passes the other's declarations.
  if (free == 0) return PointerTo(AlignmentIn(memory));

  auto& arrays = core.State<PlacedArrays>();
  for (const PlacedArray& array : arrays) {
    if (array.declaration == declaration) return PointerTo(array.begin);
    if (array.memory == memory) free = array.begin;
  }
  if (bytes > free) {
    Fault(FindingKind::kOutOfBounds,
          fmt::format("array {} needs {} bytes of {}, but only {} of its {} are free", name, bytes,
                      Name(memory), free, core.BytesOf(memory)),
          line);
  }
  const int64_t begin = (free - bytes) / AlignmentIn(memory) * AlignmentIn(memory);
  arrays.push_back({declaration, memory, begin, free});
  core.context.AddBuffer({.memory = memory,
                          .begin = begin,
                          .end = free,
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
