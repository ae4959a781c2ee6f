// What the benchmark's Ascend C programs share.
#pragma once

#include <chrono>
#include <cstdio>
#include <vector>

#include "acl/acl.h"

template <typename T>
T* ToDevice(const std::vector<T>& values) {
  void* address = nullptr;
  const size_t bytes = values.size() * sizeof(T);
  aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(address, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<T*>(address);
}

template <typename T>
void FromDevice(std::vector<T>& values, const T* address) {
  const size_t bytes = values.size() * sizeof(T);
  aclrtMemcpy(values.data(), bytes, address, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
}

// Times a process's first two launches, each up to its report, and prints that as a line of JSON.
template <typename Launch>
void TimeLaunches(Launch launch) {
  double nanoseconds[2];
  for (double& time : nanoseconds) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    aclrtSynchronizeStream(nullptr);
    time =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::printf("{\"first_ns\": %f, \"second_ns\": %f}\n", nanoseconds[0], nanoseconds[1]);
}
