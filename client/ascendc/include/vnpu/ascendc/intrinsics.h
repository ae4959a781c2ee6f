// The vendor compiler's lower-case built-ins that have a counterpart in the API.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/copy.h"
#include "vnpu/ascendc/cross_core.h"
#include "vnpu/ascendc/sync.h"
#include "vnpu/ascendc/system.h"

namespace vnpu::ascendc {

// A __ubuf__ pointer is an offset in UB, as LocalTensor::GetPhyAddr gives it.
inline Operand UbOperand(const void* address) {
  Operand operand;
  operand.memory = Memory::UB;
  operand.offset = reinterpret_cast<intptr_t>(address);
  return operand;
}

}  // namespace vnpu::ascendc

inline void set_flag(pipe_t source, pipe_t destination, int id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFlag(vnpu::SyncOp::kSet, source, destination, id, line);
}

inline void wait_flag(pipe_t source, pipe_t destination, int id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostFlag(vnpu::SyncOp::kWait, source, destination, id, line);
}

inline void pipe_barrier(pipe_t pipe, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostBarrier(pipe, line);
}

// Bits 4 and 5 of the message are the mode, and bits 8 to 11 the id.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCrossCoreFlag(vnpu::CounterOp::kSet, message >> 4 & 3, pipe, message >> 8 & 15,
                                   line);
}

inline void wait_flag_dev(int id, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostCrossCoreFlag(vnpu::CounterOp::kWait, 0, PIPE_S, id, line);
}

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
constexpr uint64_t get_imm(uint64_t value) { return value; }
inline void set_atomic_none() { AscendC::SetAtomicNone(); }

inline void copy_gm_to_ubuf(void* to, const void* from, uint8_t /*sid*/, uint16_t count,
                            uint16_t blocks, uint16_t source_gap, uint16_t destination_gap,
                            vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostCopy(UbOperand(to), GlobalOperand(from, vnpu::DataType::kUint8, line),
           {count, blocks, source_gap, destination_gap}, line);
}

inline void copy_ubuf_to_gm(void* to, const void* from, uint8_t /*sid*/, uint16_t count,
                            uint16_t blocks, uint16_t source_gap, uint16_t destination_gap,
                            vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostCopy(GlobalOperand(to, vnpu::DataType::kUint8, line), UbOperand(from),
           {count, blocks, source_gap, destination_gap}, line);
}

inline void copy_ubuf_to_ubuf(void* to, const void* from, uint8_t /*sid*/, uint16_t count,
                              uint16_t blocks, uint16_t source_gap, uint16_t destination_gap,
                              vnpu::ascendc::Line line = {}) {
  using namespace vnpu::ascendc;
  PostCopy(UbOperand(to), UbOperand(from), {count, blocks, source_gap, destination_gap}, line);
}
