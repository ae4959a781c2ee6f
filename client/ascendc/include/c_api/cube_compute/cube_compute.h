// The C API's matrix products, and the registers of the cube and of Fixpipe.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_MMAD(VNPU_DEFINE_WITH_SYNC, asc_mmad, U, U)
VNPU_MMAD(VNPU_DEFINE_WITH_SYNC, asc_mmad_s4, Int4, Int4)
VNPU_DEFINE_WITH_SYNC(asc_mmad_sparse,
                      (int32_t* c, const int8_t* a, const int8_t* b, int64_t m, int64_t k,
                       int64_t n, int64_t unit_flag, bool from_bias_table, bool from_zero),
                      PostProduct(reinterpret_cast<uintptr_t>(c), DataType::kInt32,
                                  OperandAt<int8_t>(Memory::L0A, a, caller),
                                  OperandAt<int8_t>(Memory::L0B, b, caller),
                                  {m, k, n, unit_flag, false, from_bias_table, from_zero, true},
                                  caller))

VNPU_BUILT_IN void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
VNPU_BUILT_IN void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
VNPU_DEFINE(asc_enable_hf32_trans, (int64_t mode), CheckField(caller, "mode", mode, 1);
            AscendC::SetHF32TransMode(mode == 1))
VNPU_BUILT_IN void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
VNPU_BUILT_IN void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }

// The two addresses count 128 bytes of the Fixpipe buffer.
VNPU_DEFINE(asc_set_l0c2gm_config, (int64_t relu, int64_t scales, bool clear_unit_flags),
            const uint8_t low = VNPU_FIELD(relu);
            const uint8_t high = VNPU_FIELD(scales);
            set_fpc(low | high << 8 | uint64_t{clear_unit_flags} << 63, line))
VNPU_BUILT_IN uint64_t asc_get_l0c2gm_relu() { return CurrentPassiveRegisters().fixpipe & 0xff; }
VNPU_BUILT_IN uint64_t asc_get_l0c2gm_prequant() {
  return CurrentPassiveRegisters().fixpipe >> 8 & 0xff;
}
VNPU_BUILT_IN uint64_t asc_get_l0c2gm_unitflag() { return CurrentPassiveRegisters().fixpipe >> 63; }

}  // namespace vnpu::ascendc::built_in
