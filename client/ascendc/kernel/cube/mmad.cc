#include "vnpu/ascendc/cube/mmad.h"

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"
#include "vnpu/cube.h"

namespace vnpu::ascendc {
namespace {

struct MmadRegisters {
  bool hf32 = false;
  Hf32 rounding = Hf32::kTiesToEven;
};

MmadRegisters& CurrentMmadRegisters() { return KernelCore::Current().State<MmadRegisters>(); }

}  // namespace

void PostMmad(const Operand& c, const Operand& a, const Operand& b, const Operand& bias,
              const AscendC::MmadParams& how, bool sparse, Line line) {
  const MmadRegisters& registers = CurrentMmadRegisters();
  const bool from_zero = how.cmatrixInitVal && !how.isBias;
  Operand row;
  if (!from_zero && how.cmatrixSource) {
    row = bias.memory != Memory::kNone ? bias : Operand{.memory = Memory::BT, .type = c.type};
  }
  PostWith(CubeOp::kMmad, {c, a, b, row},
           MmadArguments{.m = how.m,
                         .n = how.n,
                         .k = how.k,
                         .accumulate = !from_zero,
                         .unit_flag = static_cast<UnitFlag>(how.unitFlag),
                         .align_k = how.kDirectionAlign,
                         .hf32 = registers.hf32 ? registers.rounding : Hf32::kOff,
                         .sparse = sparse},
           line);
}

}  // namespace vnpu::ascendc

namespace AscendC {

void SetHF32Mode(HF32Mode mode) {
  vnpu::ascendc::CurrentMmadRegisters().hf32 = mode == HF32Mode::ENABLE;
}

void SetHF32TransMode(HF32TransMode mode) {
  vnpu::ascendc::CurrentMmadRegisters().rounding =
      mode == HF32TransMode::NEAREST_ZERO ? vnpu::Hf32::kTiesToZero : vnpu::Hf32::kTiesToEven;
}

}  // namespace AscendC
