#include "csrc/memory.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/alloc_cpu.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "csrc/runtime.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace vnpu::pytorch {
namespace {

class GlobalMemory final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* address = nullptr;
    if (bytes > 0) {
      const vnpu_status status = vnpu_allocate(NeedRuntime(), bytes, &address);
      TORCH_CHECK_WITH(OutOfMemoryError, status == VNPU_OK, "cannot allocate ", bytes,
                       " bytes on the npu device: ", vnpu_last_error());
    }
    return {address, address, Free, kDevice};
  }

  c10::DeleterFnPtr raw_deleter() const override { return Free; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    CopyBytes(to, from, bytes);
  }

 private:
  // The memory of a tensor that outlives the runtime has gone with it.
  static void Free(void* address) {
    if (vnpu_runtime* open = OpenRuntime()) vnpu_free(open, address);
  }
};

// Ordinary memory, of which `is_pinned` must know.
class PinnedMemory final : public c10::Allocator {
 public:
  static PinnedMemory& Get() {
    static PinnedMemory& memory = *new PinnedMemory;  // Static tensors outlive static objects.
    return memory;
  }

  c10::DataPtr allocate(size_t bytes) override {
    bytes = std::max<size_t>(bytes, 1);
    auto* address = static_cast<char*>(c10::alloc_cpu(bytes));
    const std::scoped_lock lock(mutex_);
    ends_[address] = address + bytes;
    return {address, address, Free, c10::kCPU};
  }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  bool Holds(const void* address) {
    const std::scoped_lock lock(mutex_);
    const auto block = ends_.lower_bound(address);
    return block != ends_.end() && address < block->second;
  }

 private:
  static void Free(void* address) {
    const std::scoped_lock lock(Get().mutex_);
    Get().ends_.erase(address);
    c10::free_cpu(address);
  }

  std::mutex mutex_;
  std::map<const void*, const void*, std::greater<>> ends_;  // By start, from the highest.
};

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  // PyTorch 2.6 has no such functions to override.
  bool isBuilt() const { return true; }
  bool isAvailable() const { return true; }

  bool hasPrimaryContext(c10::DeviceIndex) const override { return OpenRuntime() != nullptr; }
  c10::DeviceIndex deviceCount() const override { return 1; }
  c10::DeviceIndex getCurrentDevice() const override { return 0; }
  c10::Device getDeviceFromPtr(void*) const override { return kDevice; }

  c10::Allocator* getPinnedMemoryAllocator() const override { return &PinnedMemory::Get(); }
  bool isPinnedPtr(const void* address) const override {
    return PinnedMemory::Get().Holds(address);
  }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    ResizeStorage(storage, bytes);
  }

  // Random numbers are drawn on the CPU.
  const at::Generator& getDefaultGenerator(c10::DeviceIndex) const override {
    return at::detail::getDefaultCPUGenerator();
  }
  at::Generator getNewGenerator(c10::DeviceIndex) const override {
    return at::detail::createCPUGenerator();
  }
};

[[gnu::constructor]] void RegisterMemory() {
  c10::SetAllocator(c10::DeviceType::PrivateUse1, DeviceAllocator());
  at::RegisterPrivateUse1HooksInterface(new Hooks);
}

}  // namespace

c10::Allocator* DeviceAllocator() {
  static GlobalMemory* memory = new GlobalMemory;
  return memory;
}

void ResizeStorage(const c10::Storage& storage, size_t bytes) {
  TORCH_CHECK(storage.resizable(), "the storage cannot be resized");
  c10::DataPtr resized = DeviceAllocator()->allocate(bytes);
  CopyBytes(resized.get(), storage.data(), std::min(bytes, storage.nbytes()));
  storage.set_data_ptr_noswap(std::move(resized));
  storage.set_nbytes(bytes);
}

void CopyBytes(void* to, const void* from, size_t bytes) {
  if (bytes == 0) return;
  NPU_CHECK_ERROR(aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEFAULT,
                                   c10_npu::getCurrentNPUStream().stream()));
}

}  // namespace vnpu::pytorch
