#include "client/lib/kernel_context.h"

#include <boost/container_hash/hash.hpp>
#include <string_view>
#include <tuple>
#include <utility>

namespace vnpu {
namespace {

uint64_t HashOf(const KernelContext::Buffer& buffer) {
  const std::string_view file = buffer.file;
  return boost::hash_value(std::tie(buffer.kind, buffer.memory, buffer.allocation, buffer.begin,
                                    buffer.end, buffer.index, file, buffer.line, buffer.name));
}

}  // namespace

KernelContext::KernelContext(std::string kernel)
    : kernel_(std::move(kernel)), id_(std::hash<std::string>()(kernel_)) {}

void KernelContext::AddParameter(std::string name, uint32_t allocation, int64_t begin,
                                 int64_t end) {
  Add({.kind = Buffer::Kind::kParameter,
       .memory = Memory::GM,
       .allocation = allocation,
       .begin = begin,
       .end = end,
       .name = std::move(name)});
}

void KernelContext::AddBuffer(Buffer buffer) {
  if (buffer.begin >= buffer.end) return;
  std::erase_if(buffers_, [&](const Buffer& old) {
    const bool overlaps =
        old.memory == buffer.memory && old.begin < buffer.end && buffer.begin < old.end;
    if (overlaps) id_ -= HashOf(old);
    return overlaps;
  });
  Add(std::move(buffer));
}

void KernelContext::Add(Buffer buffer) {
  id_ += HashOf(buffer);
  buffers_.push_back(std::move(buffer));
}

}  // namespace vnpu
