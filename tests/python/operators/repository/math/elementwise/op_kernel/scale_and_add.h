#pragma once

#include "kernel_operator.h"

template <typename T, bool kHasBias>
__aicore__ void ScaleAndAdd(GM_ADDR x, GM_ADDR bias, GM_ADDR y, uint32_t start, uint32_t count,
                            float scale) {
  using namespace AscendC;
  const auto share = [&](GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + start);
    return tensor;
  };
  LocalMemAllocator<Hardware::UB> memory;
  const LocalTensor<T> values = memory.Alloc<T, 1024>();
  const LocalTensor<T> addends = memory.Alloc<T, 1024>();
  const DataCopyExtParams piece{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};

  DataCopyPad(values, share(x), piece, DataCopyPadExtParams<T>{});
  if (kHasBias) DataCopyPad(addends, share(bias), piece, DataCopyPadExtParams<T>{});
  SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
  WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
  Muls(values, values, static_cast<T>(scale), count);
#ifndef FORGET_BARRIER
  PipeBarrier<PIPE_V>();
#endif
  if (kHasBias) Add(values, values, addends, count);
  SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
  WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
  DataCopyPad(share(y), values, piece);
}
