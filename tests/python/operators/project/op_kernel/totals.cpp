#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

// Adds each tensor's elements to its entry of `sums`, and STEP to `calls`.
extern "C" __global__ __aicore__ void totals(GM_ADDR xs, GM_ADDR calls, GM_ADDR sums,
                                             GM_ADDR calls_out, GM_ADDR workspace, GM_ADDR tiling) {
  auto* scratch = reinterpret_cast<__gm__ float*>(AscendC::GetUserWorkspace(workspace));
  const AscendC::ListTensorDesc list(xs);
  for (uint32_t i = 0; i < list.GetSize(); ++i) {
    uint64_t sizes[8];
    AscendC::TensorDesc<float> tensor;
    tensor.SetShapeAddr(sizes);
    list.GetDesc(tensor, i);
    const AscendC::GlobalTensor<float> values = tensor.GetDataObj();
    // The far end of the user's 17 MiB, which is out of bounds if 16 MiB are skipped twice.
    __gm__ float& sum = scratch[(17 << 20) / sizeof(float) - 1];
    sum = 0;
    for (uint64_t j = 0; j < values.GetSize(); ++j) sum += values.GetValue(j);
    reinterpret_cast<__gm__ float*>(sums)[i] += sum;
  }
  *reinterpret_cast<__gm__ DTYPE_CALLS_REF*>(calls_out) =
      *reinterpret_cast<__gm__ DTYPE_CALLS*>(calls) + STEP;
}
