#include "kernel_operator.h"
#include "key.h"

template <typename T, int STRIDE, bool NEGATE>
__global__ __aicore__ void keep_above(GM_ADDR x, GM_ADDR limit, GM_ADDR y, GM_ADDR shape,
                                      GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(KeepTiling);
  GET_TILING_DATA(data, tiling);
  uint64_t kept = 0;
  for (uint32_t i = 0; i < data.count; i += STRIDE) {
    const T value = reinterpret_cast<__gm__ T*>(x)[i];
    if (value > data.limit) reinterpret_cast<__gm__ T*>(y)[kept++] = NEGATE ? -value : value;
  }
  reinterpret_cast<__gm__ uint64_t*>(shape)[0] = 1;
  reinterpret_cast<__gm__ uint64_t*>(shape)[1] = kept;
}
