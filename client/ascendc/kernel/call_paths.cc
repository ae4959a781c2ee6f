#include "client/ascendc/kernel/call_paths.h"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/ascendc/support/source_line.h"

namespace vnpu::ascendc {
namespace {

// A deeper stack loses its outer frames.
constexpr int kMaxFrames = 64;

struct Table {
  static Table& Get() {
    static Table& table = *new Table;
    return table;
  }

  std::mutex mutex;
  std::unordered_map<uint64_t, const CallPath*> by_hash;
  std::map<std::string, CallPath> by_text;
};

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

// Unrolled and inlined code has several addresses for one path.
const CallPath& Intern(Table& table, std::vector<SourceFrame> frames) {
  // A launch reaches its kernel through lambdas in the user's source.
  while (frames.size() > 1 && frames.back().function.ends_with("operator()")) frames.pop_back();
  // A kernel that is compiled for each kind of core is entered through its first copy.
  if (frames.size() > 1 && frames.back().function == frames.end()[-2].function) frames.pop_back();
  // g++ assigns a struct in a function of its own, at the line that defines the struct.
  if (frames.size() > 1 && frames.front().function.ends_with("operator=")) {
    frames.erase(frames.begin());
  }
  CallPath path;
  std::string text;
  for (const SourceFrame& frame : frames) {
    text += fmt::format("{}\n{}\n{}\n", frame.function, frame.line.file, frame.line.number);
    if (path.line) {
      path.stack.callers.push_back({frame.function, frame.line.file, frame.line.number});
    } else {
      path.line = frame.line;
      path.stack.function = frame.function;
    }
  }
  return table.by_text.try_emplace(std::move(text), std::move(path)).first->second;
}

}  // namespace

void CallPaths::StartAt(const void* frame) {
  outermost_ = static_cast<const FrameRecord*>(frame);
  seed_ = Mix(1, UnloadCount() + 2);
}

// Code without frame pointers leaves any value in the chain, so each link must stay in the stack.
template <typename Visit>
[[gnu::no_sanitize_address]] void CallPaths::ForEachReturnAddress(const FrameRecord* frame,
                                                                  Visit visit) const {
  for (int left = kMaxFrames; left > 0; --left) {
    if (!runtime_.Holds(frame->return_address)) visit(frame->return_address);
    const FrameRecord* caller = frame->caller;
    const bool aligned = reinterpret_cast<uintptr_t>(caller) % alignof(FrameRecord) == 0;
    if (caller <= frame || caller >= outermost_ || !aligned) return;
    frame = caller;
  }
}

const CallPath& CallPaths::Current() {
  const auto* frame = static_cast<const FrameRecord*>(__builtin_frame_address(0));
  uint64_t hash = seed_;
  ForEachReturnAddress(frame, [&](uintptr_t address) { hash = Mix(hash, address); });
  Known& known = recent_[hash % recent_.size()];
  if (known.hash != hash || known.path == nullptr) known = {hash, Find(hash, frame)};
  return *known.path;
}

const CallPath& CallPaths::Unwind() {
  std::array<uintptr_t, kMaxFrames> addresses;
  const size_t count = CaptureStack(addresses);
  const std::scoped_lock lock(Table::Get().mutex);
  return Intern(Table::Get(), UserFramesAt({addresses.data(), count}));
}

[[gnu::noinline]] const CallPath* CallPaths::Find(uint64_t hash, const FrameRecord* frame) const {
  Table& table = Table::Get();
  const std::scoped_lock lock(table.mutex);
  const CallPath*& path = table.by_hash[hash];
  if (path != nullptr) return path;
  std::vector<uintptr_t> calls;
  ForEachReturnAddress(frame, [&](uintptr_t address) { calls.push_back(address - 1); });
  return path = &Intern(table, UserFramesAt(calls));
}

}  // namespace vnpu::ascendc
