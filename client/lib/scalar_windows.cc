#include "client/lib/scalar_windows.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "client/lib/waits.h"

namespace vnpu {
namespace {

constexpr size_t kMaxWindows = 8;
constexpr int64_t kWindowBytes = 8 << 10;
// More than one pass over a window takes, and enough that the next round trip costs little.
constexpr int kMaxHits = 2 * kWindowBytes;
constexpr int64_t kNoEnd = std::numeric_limits<int64_t>::max();

}  // namespace

bool ScalarWindows::Window::Overlaps(const Operand& operand, int64_t end) const {
  return operand.memory == start.memory && operand.allocation == start.allocation &&
         operand.offset < start.offset + std::ssize(bytes) && end > start.offset;
}

bool ScalarWindows::Window::Holds(const Operand& element) const {
  return Overlaps(element, kNoEnd) && element.offset >= start.offset &&
         element.offset + SizeOf(element.type) <= start.offset + std::ssize(bytes);
}

int64_t ScalarWindows::SizeFor(const Operand& element) {
  const bool is_bounded = element.offset >= 0 && element.limit > element.offset;
  return is_bounded ? std::min(kWindowBytes, element.limit - element.offset) : kWindowBytes;
}

std::optional<uint64_t> ScalarWindows::Find(const Operand& element) {
  const auto window =
      std::ranges::find_if(windows_, [&](const Window& each) { return each.Holds(element); });
  if (window == windows_.end()) return std::nullopt;
  uint64_t bits = 0;
  std::memcpy(&bits, &window->bytes[element.offset - window->start.offset], SizeOf(element.type));
  if (++window->hits == kMaxHits) windows_.erase(window);
  return bits;
}

void ScalarWindows::Add(const Operand& element, std::string bytes) {
  if (bytes.empty()) return;
  if (windows_.size() == kMaxWindows) windows_.erase(windows_.begin());
  windows_.push_back({element, std::move(bytes)});
}

// Only the server knows an instruction's exact bytes, so this goes by the operand's whole tensor.
void ScalarWindows::DropFrom(const Operand& operand) {
  const int64_t end =
      operand.limit > operand.offset && operand.memory != Memory::GM ? operand.limit : kNoEnd;
  std::erase_if(windows_, [&](const Window& window) { return window.Overlaps(operand, end); });
}

void ScalarWindows::Update(const Instruction& instruction) {
  const Operand& first = instruction.operands[0];
  if (MayRevealWrites(instruction)) {
    windows_.clear();
  } else if (instruction.kind == Kind::kCopy || instruction.kind == Kind::kCube) {
    DropFrom(first);
  } else if (instruction.kind == Kind::kVector) {
    // Some operations also write to a scratch operand.
    for (const Operand& operand : instruction.operands) DropFrom(operand);
  } else if (instruction.Is(Kind::kScalar, AccessOp::kWrite)) {
    std::erase_if(windows_, [&](const Window& window) {
      return !window.Holds(first) && window.Overlaps(first, kNoEnd) &&
             first.offset + SizeOf(first.type) > window.start.offset;
    });
    for (Window& window : windows_) {
      if (!window.Holds(first)) continue;
      std::memcpy(&window.bytes[first.offset - window.start.offset], &instruction.scalar,
                  SizeOf(first.type));
    }
  }
}

}  // namespace vnpu
