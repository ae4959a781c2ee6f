// A program of many small kernels, run by tests/integration/test_ascendc.py as `PROGRAM CASE` and
// as `PROGRAM CASE broken`.
//
// CASE(name, cores, blocks, wanted) { kernel }
//   The kernel has the GlobalTensors `in` (0, 1, 2, ...), `out` and `work` (both zeroed), each of
//   kSize int32s, their addresses as `raw_in`, `raw_out` and `raw_work`, and `broken`. Unbroken, it
//   must have no finding and leave `wanted`, an expression of i, in out[i].
// In its comments:
//   <- KIND: TEXT    Broken, it has these findings and no others, at these lines, saying TEXT.
//                    A line may have several marks.
//   with NAME=VALUE  Its environment.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr int kSize = 4096;

struct Case {
  void (*launch)(int32_t* in, int32_t* out, int32_t* work, bool broken);
  int32_t (*wanted)(int32_t i);
};
inline std::map<std::string, Case> cases;

inline GlobalTensor<int32_t> Gm(int32_t* address) {
  GlobalTensor<int32_t> tensor;
  tensor.SetGlobalBuffer(address, kSize);
  return tensor;
}

template <typename T = int32_t>
LocalTensor<T> Ub(uint32_t address, uint32_t size) {
  return LocalTensor<T>(TPosition::VECCALC, address, size);
}

template <HardEvent kEvent>
void Handoff() {
  SetFlag<kEvent>(EVENT_ID0);
  WaitFlag<kEvent>(EVENT_ID0);
}

#define CASE_PARAMETERS                                                           \
  int32_t *raw_in, int32_t *raw_out, int32_t *raw_work, GlobalTensor<int32_t> in, \
      GlobalTensor<int32_t> out, GlobalTensor<int32_t> work, bool broken

#define CASE(name, cores, blocks, wanted)                                                      \
  __aicore__ void name##_body(CASE_PARAMETERS);                                                \
  __global__ cores void name##_kernel(int32_t* in, int32_t* out, int32_t* work, bool broken) { \
    name##_body(in, out, work, Gm(in), Gm(out), Gm(work), broken);                             \
  }                                                                                            \
  const Case name##_case =                                                                     \
      cases[#name] = {[](int32_t* in, int32_t* out, int32_t* work, bool broken) {              \
                        name##_kernel<<<blocks, nullptr, nullptr>>>(in, out, work, broken);    \
                      },                                                                       \
                      [](int32_t i) -> int32_t { return wanted; }};                            \
  __aicore__ void name##_body(CASE_PARAMETERS)

inline int32_t* OnDevice(const std::vector<int32_t>& values) {
  void* address = nullptr;
  aclrtMalloc(&address, kSize * 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(address, kSize * 4, values.data(), kSize * 4, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<int32_t*>(address);
}

// Returns 0 whatever it sees, as most hosts do.
int main(int argc, char** argv) {
  const Case& chosen = cases.at(argv[1]);
  std::vector<int32_t> values(kSize);
  int32_t* out = OnDevice(values);
  int32_t* work = OnDevice(values);
  for (int i = 0; i < kSize; ++i) values[i] = i;
  chosen.launch(OnDevice(values), out, work, argc > 2);
  aclrtSynchronizeDevice();
  aclrtMemcpy(values.data(), kSize * 4, out, kSize * 4, ACL_MEMCPY_DEVICE_TO_HOST);
  for (int i = 0; i < kSize; ++i) {
    if (values[i] == chosen.wanted(i)) continue;
    std::printf("out[%d] is %d, not %d\n", i, values[i], chosen.wanted(i));
    return 0;
  }
  std::printf("right\n");
}
