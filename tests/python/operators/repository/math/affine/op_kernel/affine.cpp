#include "../elementwise/scale_and_add.h"

static_assert((ORIG_DTYPE_X == DT_FLOAT) == (sizeof(DTYPE_X) == 4) && FORMAT_Y == FORMAT_ND);

extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace,
                                             GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const int64_t block = AscendC::GetBlockIdx();
  const uint32_t start = data.starts[block];
  const uint32_t count = data.starts[block + 1] - start;
  if (TILING_KEY_IS(10)) {
    ScaleAndAdd<DTYPE_X, false>(x, bias, y, start, count, data.factors.scale);
  } else if (TILING_KEY_IS(20)) {
    ScaleAndAdd<DTYPE_BIAS, true>(x, bias, y, start, count, data.factors.scale);
  }
}
