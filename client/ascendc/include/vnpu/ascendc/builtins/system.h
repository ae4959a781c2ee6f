// The built-ins that tell a kernel where it runs, and the core's control registers.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/call.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {

// Registers that a kernel can read back, and that change nothing else here.
struct PassiveRegisters {
  uint64_t control = 0;  // The bits of CTRL that have no other home.
  uint64_t cross_core_base = 0;
  uint64_t store_atomic = 0;
  uint64_t fixpipe = 0;  // A copy of what set_fpc was last given.
};

PassiveRegisters& CurrentPassiveRegisters();

uint64_t ReadControlRegister();
// Stops the launch if `bits` turn on a mode that vnpu lacks.
void WriteControlRegister(uint64_t bits, Line line);

// Unique among the cores of a launch: the cube cores come first.
int64_t CoreId();
// An address in the caller's code.
int64_t ProgramCounter();

}  // namespace vnpu::ascendc

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN int64_t get_block_idx() { return block_idx; }
VNPU_BUILT_IN int64_t get_block_num() { return block_num; }
VNPU_BUILT_IN int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
VNPU_BUILT_IN int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
VNPU_BUILT_IN int64_t get_coreid() { return CoreId(); }
VNPU_BUILT_IN int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
VNPU_BUILT_IN int64_t get_pc() { return ProgramCounter(); }
VNPU_BUILT_IN constexpr uint64_t get_imm(uint64_t value) { return value; }

VNPU_BUILT_IN int64_t get_ctrl() { return static_cast<int64_t>(ReadControlRegister()); }
VNPU_BUILT_IN void set_ctrl(uint64_t bits, Line line = {}) { WriteControlRegister(bits, line); }

VNPU_BUILT_IN int64_t get_ffts_base_addr() {
  return static_cast<int64_t>(CurrentPassiveRegisters().cross_core_base);
}
VNPU_BUILT_IN void set_ffts_base_addr(uint64_t address) {
  CurrentPassiveRegisters().cross_core_base = address;
}

enum atomic_type_t : uint8_t {
  ATOMIC_NONE,
  ATOMIC_FLOAT,
  ATOMIC_HALF,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum atomic_op_t : uint8_t { ATOMIC_SUM };

// Bits 0 to 2 hold the type, and bits 3 and 4 the operation.
VNPU_BUILT_IN int64_t get_st_atomic_cfg() {
  return static_cast<int64_t>(CurrentPassiveRegisters().store_atomic);
}
VNPU_BUILT_IN void set_st_atomic_cfg(uint64_t type, uint64_t op) {
  CurrentPassiveRegisters().store_atomic = (type & 7) | (op & 3) << 3;
}

VNPU_BUILT_IN [[noreturn]] void trap(Line line = {}) {
  Fault(FindingKind::kIllegalInstruction, "the kernel called trap", line);
}

}  // namespace vnpu::ascendc::built_in
