#include "client/ascendc/kernel/gm_mirror.h"

#include <sys/mman.h>

#include <algorithm>

#include "client/ascendc/support/address_space.h"
#include "vnpu/error.h"

namespace vnpu::ascendc {

void GmMirror::Open(const void* address, size_t bytes) {
  const AddressSpace& space = AddressSpace::Get();
  const int64_t position = space.PositionOf(address).value();
  const int64_t end = position + static_cast<int64_t>(bytes);
  for (int64_t page = position - position % PageBytes(); page < end; page += PageBytes()) {
    if (!open_pages_.insert(page).second) continue;
    if (mprotect(space.AddressOf(page), PageBytes(), PROT_READ | PROT_WRITE) != 0) {
      throw ResourceExhausted("no mappings are left for raw pointers; clang needs none");
    }
    // A store to a bit-field reads its neighbours unannounced.
    const Allocation& allocation = *space.Near(position);
    const int64_t from = std::max(page, allocation.start);
    const int64_t to = std::min(page + PageBytes(), allocation.end());
    device_.Peek(allocation.bytes.Slice(from - allocation.start, to - allocation.start),
                 {space.AddressOf(from), static_cast<size_t>(to - from)});
  }
}

}  // namespace vnpu::ascendc
