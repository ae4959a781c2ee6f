#include "vnpu/ascendc/builtins/system.h"

#include <cstdint>

#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/cube/mmad.h"
#include "vnpu/ascendc/vector_state.h"

namespace vnpu::ascendc {
namespace {

// Bits of the CTRL register.
constexpr uint64_t kHf32 = uint64_t{1} << 46;
constexpr uint64_t kHf32TiesToZero = uint64_t{1} << 47;
constexpr uint64_t kSaturatingIntegers = uint64_t{1} << 53;
constexpr uint64_t kCounterMask = uint64_t{1} << 56;
// Bit 59 counts only together with bit 60.
constexpr uint64_t kTruncatingConversions = uint64_t{3} << 59;

}  // namespace

PassiveRegisters& CurrentPassiveRegisters() {
  return KernelCore::Current().State<PassiveRegisters>();
}

uint64_t ReadControlRegister() {
  return CurrentPassiveRegisters().control | (CurrentVectorState().counter_mode ? kCounterMask : 0);
}

void WriteControlRegister(uint64_t bits, Line line) {
  if ((bits & kSaturatingIntegers) != 0)
    NotImplemented("saturating integer arithmetic (bit 53 of CTRL)", line);
  if ((bits & kTruncatingConversions) == kTruncatingConversions) {
    NotImplemented("conversions that wrap (bits 59 and 60 of CTRL)", line);
  }
  // SetHF32Mode does not show in these bits, so only a change to them overrides it.
  const uint64_t changed = bits ^ CurrentPassiveRegisters().control;
  if ((changed & kHf32) != 0) AscendC::SetHF32Mode((bits & kHf32) != 0);
  if ((changed & kHf32TiesToZero) != 0) AscendC::SetHF32TransMode((bits & kHf32TiesToZero) != 0);
  SetCounterMode((bits & kCounterMask) != 0);
  CurrentPassiveRegisters().control = bits & ~kCounterMask;
}

int64_t CoreId() {
  const KernelCore& core = KernelCore::Current();
  const bool follows_cubes = core.is_vector() && core.launch().cores.type != KernelType::kAiv;
  return core.index() + (follows_cubes ? core.launch().blocks : 0);
}

int64_t ProgramCounter() { return reinterpret_cast<intptr_t>(__builtin_return_address(0)); }

}  // namespace vnpu::ascendc
