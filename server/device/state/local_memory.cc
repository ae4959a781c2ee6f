#include "server/device/state/local_memory.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "common/isa/names.h"

namespace vnpu::device {
namespace {

// Enough for all cores of the largest chip.
constexpr int64_t kMostSpareBytes = 64 << 20;

struct SpareMemories {
  // Never destroyed: a launch may end while the process exits.
  static SpareMemories& Get() {
    static SpareMemories& spares = *new SpareMemories;
    return spares;
  }

  std::mutex mutex;
  std::multimap<std::pair<Memory, int64_t>, std::unique_ptr<Storage>> by_kind_and_size;
  int64_t bytes = 0;
};

}  // namespace

std::unique_ptr<Storage> TakeLocalMemory(Memory memory, int64_t size) {
  SpareMemories& spares = SpareMemories::Get();
  const std::lock_guard lock(spares.mutex);
  auto spare = spares.by_kind_and_size.extract({memory, size});
  if (spare.empty()) return std::make_unique<Storage>(std::string(Name(memory)), memory, 0, size);
  spares.bytes -= size;
  return std::move(spare.mapped());
}

void ReturnLocalMemory(std::unique_ptr<Storage> storage) {
  const int64_t size = storage->size();
  storage->shadow.ForEach({0, size}, [&](check::Range part, const check::Shadow::History& history) {
    if (!history.written()) return;
    std::ranges::fill(storage->bytes.subspan(part.begin, part.size()), std::byte{0});
  });
  storage->shadow.Clear();

  SpareMemories& spares = SpareMemories::Get();
  const std::lock_guard lock(spares.mutex);
  if (spares.bytes + size > kMostSpareBytes) return;
  spares.bytes += size;
  spares.by_kind_and_size.emplace(std::pair(storage->memory, size), std::move(storage));
}

}  // namespace vnpu::device
