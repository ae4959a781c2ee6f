// The C API's system variables.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

VNPU_BUILT_IN int64_t asc_get_block_idx() { return get_block_idx(); }
VNPU_BUILT_IN int64_t asc_get_block_num() { return get_block_num(); }
VNPU_BUILT_IN int64_t asc_get_sub_block_id() { return get_subblockid(); }
VNPU_BUILT_IN int64_t asc_get_sub_block_num() { return get_subblockdim(); }
VNPU_BUILT_IN int64_t asc_get_core_id() { return get_coreid(); }
VNPU_BUILT_IN int64_t asc_get_system_cycle() { return get_sys_cnt(); }
VNPU_BUILT_IN int64_t asc_get_program_counter() { return get_pc(); }
VNPU_BUILT_IN void asc_get_arch_ver(uint32_t& version) { AscendC::GetArchVersion(version); }
VNPU_BUILT_IN constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

VNPU_BUILT_IN int64_t asc_get_ctrl() { return get_ctrl(); }
VNPU_BUILT_IN void asc_set_ctrl(uint64_t bits, Line line = {}) { set_ctrl(bits, line); }
VNPU_BUILT_IN int64_t asc_get_ffts_base_addr() { return get_ffts_base_addr(); }
VNPU_BUILT_IN void asc_set_ffts_base_addr(uint64_t address) { set_ffts_base_addr(address); }

// vnpu has no true value for these.
#define VNPU_UNKNOWN(name) \
  VNPU_BUILT_IN int64_t name(Line line = {}) { NotImplemented(#name, line); }
VNPU_UNKNOWN(asc_get_phy_stack_base)
VNPU_UNKNOWN(asc_get_smmu_tag_version)
VNPU_UNKNOWN(asc_get_status)
VNPU_UNKNOWN(asc_get_sys_virtual_base)
#undef VNPU_UNKNOWN

}  // namespace vnpu::ascendc::built_in
