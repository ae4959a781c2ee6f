// The built-ins of the cube core. docs/cube.md describes the layouts that they work on.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/builtins/cube_forms.h"
#include "vnpu/ascendc/cube/legacy.h"

namespace vnpu::ascendc {
// Kernels do not get the plain name `dec`, which would clash with std::dec in their hosts.
enum addr_cal_mode_t : uint8_t { inc, dec };
}  // namespace vnpu::ascendc

namespace vnpu::ascendc::built_in {

// Into and out of L1.

enum pad_t : uint8_t {
  PAD_NONE,
  PAD_MODE1,
  PAD_MODE2,
  PAD_MODE3,
  PAD_MODE4,
  PAD_MODE5,
  PAD_MODE6,
  PAD_MODE7,
  PAD_MODE8
};

VNPU_DEFINE(copy_gm_to_cbuf,
            (void* dst, const volatile void* src, VNPU_SID int64_t bursts, int64_t length,
             int64_t src_gap, int64_t dst_gap, pad_t padding = PAD_NONE),
            if (padding != PAD_NONE) NotImplemented("copy_gm_to_cbuf with padding", line);
            PostBursts({Memory::L1, dst, dst_gap}, {Memory::GM, src, src_gap}, bursts, length,
                       caller))
VNPU_DEFINE(copy_cbuf_to_gm,
            (volatile void* dst, const void* src, VNPU_SID int64_t bursts, int64_t length,
             int64_t src_gap, int64_t dst_gap),
            PostBursts({Memory::GM, dst, dst_gap}, {Memory::L1, src, src_gap}, bursts, length,
                       caller))

VNPU_ND_TO_NZ(VNPU_DEFINE, copy_gm_to_cbuf_multi_nd2nz_b8, void, uint8_t, VNPU_SID)
VNPU_ND_TO_NZ(VNPU_DEFINE, copy_gm_to_cbuf_multi_nd2nz_b16, void, uint16_t, VNPU_SID)
VNPU_ND_TO_NZ(VNPU_DEFINE, copy_gm_to_cbuf_multi_nd2nz_b32s, void, uint32_t, VNPU_SID)

VNPU_DEFINE(copy_cbuf_to_bt,
            (uint64_t dst, const void* src, bool widen, int64_t bursts, int64_t length,
             int64_t src_gap, int64_t dst_gap),
            PostTableBursts({Memory::BT, PointerTo(dst), dst_gap}, {Memory::L1, src, src_gap},
                            widen, bursts, length, caller))
VNPU_DEFINE(copy_cbuf_to_fbuf,
            (void* dst, const void* src, int64_t bursts, int64_t length, int64_t src_gap,
             int64_t dst_gap),
            PostTableBursts({Memory::FB, dst, dst_gap}, {Memory::L1, src, src_gap}, false, bursts,
                            length, caller))

#define VNPU_FILL(name, to)                             \
  VNPU_DEFINE(name, (T * dst, uint64_t shape, U value), \
              PostPatternFill({Memory::to, dst}, shape, FillPattern<T>(value), caller))
VNPU_FILL(create_cbuf_matrix, L1)
VNPU_FILL(create_ca_matrix, L0A)
VNPU_FILL(create_cb_matrix, L0B)
VNPU_FILL(create_cbuf_matrix_bf16, L1)
VNPU_FILL(create_ca_matrix_bf16, L0A)
VNPU_FILL(create_cb_matrix_bf16, L0B)
#undef VNPU_FILL

// Into L0A and L0B. A name that ends in _s4 moves 4-bit integers.

using vnpu::ascendc::addr_cal_mode_t;
using vnpu::ascendc::inc;

#define VNPU_LOADS(suffix, to, Pointee, Element, s4)                                             \
  VNPU_LOAD(VNPU_DEFINE, load_cbuf_to_##suffix##s4, to, L1, Pointee, Element,                    \
            (, VNPU_SID bool transpose, bool descending), transpose, descending)                 \
  VNPU_LOAD(VNPU_DEFINE, load_gm_to_##suffix##s4, to, GM, Pointee, Element,                      \
            (, VNPU_SID bool descending), false, descending)                                     \
  VNPU_LOAD_TRANSPOSED(VNPU_DEFINE, load_cbuf_to_##suffix##_transpose##s4, to, Pointee, Element) \
  VNPU_LOAD_IMAGE(VNPU_DEFINE, img2colv2_cbuf_to_##suffix##s4, to, Pointee, Element)
VNPU_LOADS(ca, L0A, T, T, )
VNPU_LOADS(cb, L0B, T, T, )
VNPU_LOADS(ca, L0A, void, Int4, _s4)
VNPU_LOADS(cb, L0B, void, Int4, _s4)
#undef VNPU_LOADS
VNPU_LOAD(VNPU_DEFINE, load_gm_to_cbuf, L1, GM, T, T, (, VNPU_SID bool descending), false,
          descending)

VNPU_BUILT_IN void set_fmatrix(uint64_t bits) {
  SetImageRegister(bits, AscendC::FmatrixMode::FMATRIX_LEFT);
}
VNPU_BUILT_IN void set_fmatrix_b(uint64_t bits) {
  SetImageRegister(bits, AscendC::FmatrixMode::FMATRIX_RIGHT);
}
VNPU_BUILT_IN void set_l1_3d_size(uint64_t bytes) { AscendC::SetLoadDataBoundary(bytes); }
// From the lowest bits up: the stride in 16 bits, the count in 8, and the direction in 1.
VNPU_BUILT_IN void set_l3d_rpt(uint64_t bits) {
  AscendC::SetLoadDataRepeat(
      AscendC::LoadDataRepeatParam(bits & 0xffff, bits >> 16 & 0xff, bits >> 24 & 1));
}
// Takes an element, or its bits in an integer.
template <typename T>
void set_padding(T value) {
  SetLoadPadBits(BitsOf(value));
}

// Products.

VNPU_MMAD(VNPU_DEFINE, mad, U, U)
VNPU_MMAD(VNPU_DEFINE, mad_s4, void, Int4)
VNPU_DEFINE(mad,
            (T * c, const U* a, const U* b, uint64_t bias, int64_t m, int64_t k, int64_t n,
             int64_t unit_flag, bool align_k, bool from_bias_table, bool from_zero),
            PostProduct(reinterpret_cast<uintptr_t>(c) | bias << 32, DataTypeOf<T>(),
                        OperandAt<U>(Memory::L0A, a, caller), OperandAt<U>(Memory::L0B, b, caller),
                        {m, k, n, unit_flag, align_k, from_bias_table, from_zero}, caller))

// Out of L0C.

VNPU_COPY_RESULTS(VNPU_DEFINE, copy_matrix_cc_to_gm, GM, VNPU_SID)
VNPU_COPY_RESULTS(VNPU_DEFINE, copy_matrix_cc_to_cbuf, L1, VNPU_SID)

VNPU_BUILT_IN void set_fpc(uint64_t bits, Line line = {}) { SetFixpipeRegister(bits, line); }
VNPU_BUILT_IN void set_quant_pre(uint64_t scale) { AscendC::SetFixpipePreQuantFlag(scale); }
VNPU_BUILT_IN void set_nd_para(uint64_t bits) { AscendC::SetNdParaImpl(bits); }

}  // namespace vnpu::ascendc::built_in
