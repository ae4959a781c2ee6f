// The C API's copies into and out of the cube's memories, and their registers.
#pragma once

#include "vnpu/ascendc/builtins/c_api.h"

namespace vnpu::ascendc::built_in {

// Into and out of L1.

VNPU_DEFINE_WITH_SYNC(asc_copy_gm2l1, (void* dst, const void* src, int64_t bytes),
                      PostBlocks({Memory::L1, dst}, {Memory::GM, src}, bytes, caller))
// With pointers to void it moves bursts of blocks, and with any others fractals.
VNPU_DEFINE(asc_copy_gm2l1,
            (void* dst, const void* src, int64_t bursts, int64_t length, int64_t src_gap,
             int64_t dst_gap),
            PostBursts({Memory::L1, dst, dst_gap}, {Memory::GM, src, src_gap}, bursts, length,
                       caller))
VNPU_LOAD(VNPU_DEFINE_WITH_SYNC, asc_copy_gm2l1, L1, GM, T, T, (), false, false)
VNPU_DEFINE_WITH_SYNC(asc_copy_l12gm,
                      (void* dst, const void* src, int64_t bursts, int64_t length, int64_t src_gap,
                       int64_t dst_gap),
                      PostBursts({Memory::GM, dst, dst_gap}, {Memory::L1, src, src_gap}, bursts,
                                 length, caller))
VNPU_ND_TO_NZ(VNPU_DEFINE_WITH_SYNC, asc_copy_gm2l1_nd2nz, T, T, )

VNPU_DEFINE_WITH_SYNC(asc_copy_l12bt, (uint64_t dst, const void* src, int64_t bytes),
                      PostTableBytes({Memory::BT, PointerTo(dst)}, {Memory::L1, src}, bytes,
                                     caller))
VNPU_DEFINE(asc_copy_l12bt,
            (uint64_t dst, const void* src, bool widen, int64_t bursts, int64_t length,
             int64_t src_gap, int64_t dst_gap),
            PostTableBursts({Memory::BT, PointerTo(dst), dst_gap}, {Memory::L1, src, src_gap},
                            widen, bursts, length, caller))
VNPU_DEFINE_WITH_SYNC(asc_copy_l12fb, (void* dst, const void* src, int64_t bytes),
                      PostTableBytes({Memory::FB, dst}, {Memory::L1, src}, bytes, caller))
VNPU_DEFINE(asc_copy_l12fb,
            (void* dst, const void* src, int64_t bursts, int64_t length, int64_t src_gap,
             int64_t dst_gap),
            PostTableBursts({Memory::FB, dst, dst_gap}, {Memory::L1, src, src_gap}, false, bursts,
                            length, caller))

union asc_fill_value_config {
  uint64_t config = 0;
  __extension__ struct {
    uint64_t repeat : 15;
    uint64_t reserved1 : 1;
    uint64_t blk_num : 15;
    uint64_t reserved2 : 1;
    uint64_t dst_gap : 15;
    uint64_t reserved3 : 17;
  };
};

#define VNPU_FILL(name, to)                                         \
  VNPU_DEFINE_WITH_SYNC(                                            \
      name, (T * dst, U value, const asc_fill_value_config& shape), \
      PostPatternFill({Memory::to, dst}, shape.config, FillPattern<T>(value), caller))
VNPU_FILL(asc_fill_l1, L1)
VNPU_FILL(asc_fill_l0a, L0A)
VNPU_FILL(asc_fill_l0b, L0B)
#undef VNPU_FILL

// Into L0A and L0B.

#define VNPU_LOADS(suffix, to)                                                           \
  VNPU_LOAD(VNPU_DEFINE_WITH_SYNC, asc_copy_gm2##suffix, to, GM, T, T, (), false, false) \
  VNPU_LOAD(VNPU_DEFINE_WITH_SYNC, asc_copy_l12##suffix, to, L1, T, T, (), false, false) \
  VNPU_LOAD_IMAGE(VNPU_DEFINE_WITH_SYNC, asc_copy_l12##suffix, to, T, T)                 \
  VNPU_LOAD_TRANSPOSED(VNPU_DEFINE_WITH_SYNC, asc_copy_l12##suffix##_trans, to, T, T)
VNPU_LOADS(l0a, L0A)
VNPU_LOADS(l0b, L0B)
#undef VNPU_LOADS

VNPU_DEFINE_WITH_SYNC(asc_copy_l12l0b_sparse,
                      (int8_t* dst, const int8_t* src, const void* indices, int64_t first,
                       int64_t repeat),
                      PostSparseLoad(OperandAt<int8_t>(Memory::L0B, dst, caller),
                                     OperandAt<int8_t>(Memory::L1, src, caller),
                                     OperandAt<uint8_t>(Memory::L1, indices, caller),
                                     {VNPU_FIELD(first), VNPU_FIELD(repeat), 0, 0, 0, false, 0},
                                     line))

union asc_l13d_fmatrix_config {
  uint64_t config = 0;
  __extension__ struct {
    uint16_t l1_height;
    uint16_t l1_width;
    uint8_t padding_left_size;
    uint8_t padding_right_size;
    uint8_t padding_top_size;
    uint8_t padding_bottom_size;
  };
};

#define VNPU_IMAGE(name, side)                                                              \
  VNPU_BUILT_IN void name(const asc_l13d_fmatrix_config& image) {                           \
    const uint8_t pads[] = {image.padding_left_size, image.padding_right_size,              \
                            image.padding_top_size, image.padding_bottom_size};             \
    AscendC::SetFmatrix(image.l1_height, image.l1_width, pads, AscendC::FmatrixMode::side); \
  }
VNPU_IMAGE(asc_set_l13d_fmatrix, FMATRIX_LEFT)
VNPU_IMAGE(asc_set_l13d_fmatrix_b, FMATRIX_RIGHT)
#undef VNPU_IMAGE

union asc_load3d_v2_config {
  uint64_t config = uint64_t{1} << 16;
  __extension__ struct {
    uint64_t rpt_stride : 16;
    uint64_t rpt_time : 8;
    uint64_t rpt_mode : 1;
    uint64_t reserved2 : 39;
  };
};

VNPU_BUILT_IN void asc_set_l13d_rpt(const asc_load3d_v2_config& repeats) {
  set_l3d_rpt(repeats.config);
}
VNPU_BUILT_IN void asc_set_l13d_size(uint64_t bytes) { set_l1_3d_size(bytes); }
template <typename T>
void asc_set_l13d_padding(T value) {
  set_padding(value);
}

// Out of L0C.

VNPU_COPY_RESULTS(VNPU_DEFINE_WITH_SYNC, asc_copy_l0c2gm, GM, )
VNPU_COPY_RESULTS(VNPU_DEFINE_WITH_SYNC, asc_copy_l0c2l1, L1, )

VNPU_DEFINE(asc_set_l0c_copy_params, (int64_t matrices, int64_t src_stride, int64_t dst_stride),
            AscendC::SetFixpipeNz2ndFlag(VNPU_FIELD(matrices),
                                         VNPU_FIELD_IF(matrices > 1, src_stride),
                                         VNPU_FIELD_IF(matrices > 1, dst_stride)))
VNPU_BUILT_IN void asc_set_l0c_copy_prequant(uint64_t scale) { set_quant_pre(scale); }

}  // namespace vnpu::ascendc::built_in
