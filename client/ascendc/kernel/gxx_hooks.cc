// The functions that g++ calls under -fsanitize=thread, just before each load and store.
//
// Before a load from GM, its bytes are read from the server and put in place. After a store, which
// is known to be over only at the core's next hook or instruction, its bytes are sent. A copy of a
// struct announces its store and then its load, and makes both afterwards.
#include <atomic>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "client/ascendc/kernel/gm_mirror.h"
#include "client/ascendc/kernel/raw_access.h"

namespace vnpu::ascendc {
namespace {

// Lets the hooks of ordinary accesses return without a look at thread-local storage.
std::atomic<int> cores_in_an_access = 0;

// The access that one core has announced, and may not have made yet.
class AnnouncedAccess {
 public:
  static AnnouncedAccess& Of(KernelCore& core) { return core.State<AnnouncedAccess>(); }

  void Load(KernelCore& core, void* address, size_t bytes) {
    const bool may_feed_store = std::exchange(store_is_last_, false) && bytes == stored_.size() &&
                                !OverlapsStore(address, bytes);
    if (!may_feed_store) core.FinishRawAccess();
    if (!IsWatched(address)) return;

    // The read may wait for other cores, which need the mirror.
    if (store_) Suspend(core);
    const RawRange range(core, address, bytes, AccessOp::kRead);
    loaded_.resize(bytes);
    range.Read(loaded_.data());
    Begin(core, address, bytes);
    if (store_) std::memcpy(store_address_, stored_.data(), stored_.size());
    std::memcpy(address, loaded_.data(), bytes);
  }

  void Store(KernelCore& core, void* address, size_t bytes) {
    core.FinishRawAccess();
    if (!IsWatched(address)) return;
    const RawRange range(core, address, bytes, AccessOp::kWrite);
    core.ReadDeferred();
    Begin(core, address, bytes);
    store_ = range;
    store_address_ = static_cast<std::byte*>(address);
    stored_.resize(bytes);
    store_is_last_ = true;
  }

 private:
  static void Finish(KernelCore& core) {
    AnnouncedAccess& self = Of(core);
    self.Suspend(core);
    self.store_is_last_ = false;
    if (const std::optional<RawRange> store = std::exchange(self.store_, std::nullopt)) {
      store->Write(self.stored_.data());
    }
  }

  void Begin(KernelCore& core, const void* address, size_t bytes) {
    GmMirror& mirror = *core.launch().mirror;
    mirror.Lock();
    ++cores_in_an_access;
    core.finish_raw_access = Finish;
    core.OrStop([&] { mirror.Open(address, bytes); });
  }

  void Suspend(KernelCore& core) {
    if (store_) std::memcpy(stored_.data(), store_address_, stored_.size());
    core.finish_raw_access = nullptr;
    --cores_in_an_access;
    core.launch().mirror->Unlock();
  }

  bool OverlapsStore(const void* address, size_t bytes) const {
    const auto* begin = static_cast<const std::byte*>(address);
    return begin < store_address_ + stored_.size() && store_address_ < begin + bytes;
  }

  std::optional<RawRange> store_;
  std::byte* store_address_ = nullptr;
  bool store_is_last_ = false;  // No hook has come since.
  std::vector<std::byte> stored_;
  std::vector<std::byte> loaded_;
};

[[gnu::noinline]] void AnnounceToCore(AccessOp op, void* address, size_t bytes) {
  KernelCore* core = IsWatched(address) ? CoreThatChecks(address) : KernelCore::CurrentOrNull();
  if (core == nullptr || (core->finish_raw_access == nullptr && !IsWatched(address))) return;
  if (op == AccessOp::kRead) {
    AnnouncedAccess::Of(*core).Load(*core, address, bytes);
  } else {
    AnnouncedAccess::Of(*core).Store(*core, address, bytes);
  }
}

inline void Announce(AccessOp op, void* address, size_t bytes) {
  if (IsWatched(address) || cores_in_an_access.load(std::memory_order_relaxed) != 0) {
    AnnounceToCore(op, address, bytes);
  }
}

// Returns the old value, having stored what `change` makes of it, if anything. On the device that
// is a read and a write, which another core may come between.
template <typename T, typename Change>
T Update(volatile T* address, Change change) {
  if (KernelCore* core = KernelCore::CurrentOrNull()) core->FinishRawAccess();
  T* const place = const_cast<T*>(address);
  T old;
  if (CoreThatChecks(address) != nullptr) {
    vnpu_memcpy(&old, place, sizeof old);
    if (const std::optional<T> next = change(old)) vnpu_memcpy(place, &*next, sizeof old);
    return old;
  }
  const std::atomic_ref<T> atomic(*place);
  old = atomic.load();
  for (std::optional<T> next; (next = change(old)) && !atomic.compare_exchange_weak(old, *next);) {
  }
  return old;
}

template <typename T>
void StoreAtomically(volatile T* address, T value) {
  if (CoreThatChecks(address) == nullptr) {
    Update(address, [&](T /*old*/) { return value; });
  } else {
    vnpu_memcpy(const_cast<T*>(address), &value, sizeof value);
  }
}

template <typename T>
bool CompareAndSwap(volatile T* address, T* expected, T value) {
  const T wanted = *expected;
  *expected =
      Update(address, [&](T old) { return old == wanted ? std::optional(value) : std::nullopt; });
  return *expected == wanted;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses,
// readability-identifier-naming)
#define VNPU_PLAIN_HOOKS(bytes)                                                         \
  void __tsan_read##bytes(void* address) { Announce(AccessOp::kRead, address, bytes); } \
  void __tsan_write##bytes(void* address) { Announce(AccessOp::kWrite, address, bytes); }

// The arguments that give a memory order are left out: every order is the strongest.
#define VNPU_UPDATE_HOOK(bits, name, result)                                                     \
  uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t* address,                  \
                                              uint##bits##_t value) {                            \
    return Update(address, [&]([[maybe_unused]] auto old) -> uint##bits##_t { return result; }); \
  }

#define VNPU_SWAP_HOOK(bits, name)                                                              \
  bool __tsan_atomic##bits##_##name(volatile uint##bits##_t* address, uint##bits##_t* expected, \
                                    uint##bits##_t value) {                                     \
    return CompareAndSwap(address, expected, value);                                            \
  }

#define VNPU_ATOMIC_HOOKS(bits)                                                              \
  uint##bits##_t __tsan_atomic##bits##_load(volatile uint##bits##_t* address) {              \
    return Update(address, [](auto /*old*/) { return std::nullopt; });                       \
  }                                                                                          \
  void __tsan_atomic##bits##_store(volatile uint##bits##_t* address, uint##bits##_t value) { \
    StoreAtomically(address, value);                                                         \
  }                                                                                          \
  VNPU_UPDATE_HOOK(bits, exchange, value)                                                    \
  VNPU_UPDATE_HOOK(bits, fetch_add, old + value)                                             \
  VNPU_UPDATE_HOOK(bits, fetch_sub, old - value)                                             \
  VNPU_UPDATE_HOOK(bits, fetch_and, old& value)                                              \
  VNPU_UPDATE_HOOK(bits, fetch_or, old | value)                                              \
  VNPU_UPDATE_HOOK(bits, fetch_xor, old ^ value)                                             \
  VNPU_UPDATE_HOOK(bits, fetch_nand, ~(old & value))                                         \
  VNPU_SWAP_HOOK(bits, compare_exchange_strong)                                              \
  VNPU_SWAP_HOOK(bits, compare_exchange_weak)

extern "C" {
VNPU_PLAIN_HOOKS(1)
VNPU_PLAIN_HOOKS(2)
VNPU_PLAIN_HOOKS(4)
VNPU_PLAIN_HOOKS(8)
VNPU_PLAIN_HOOKS(16)
VNPU_ATOMIC_HOOKS(8)
VNPU_ATOMIC_HOOKS(16)
VNPU_ATOMIC_HOOKS(32)
VNPU_ATOMIC_HOOKS(64)

void __tsan_read_range(void* address, size_t bytes) { Announce(AccessOp::kRead, address, bytes); }
void __tsan_write_range(void* address, size_t bytes) { Announce(AccessOp::kWrite, address, bytes); }
void __tsan_vptr_update(void* address) { Announce(AccessOp::kWrite, address, sizeof(void*)); }
void __tsan_atomic_thread_fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }
void __tsan_atomic_signal_fence() {}
void __tsan_init() {}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses,
// readability-identifier-naming)

}  // namespace vnpu::ascendc
