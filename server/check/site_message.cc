#include "server/check/site_message.h"

#include <ranges>

#include "common/base/text.h"
#include "vnpu/v1/instruction.pb.h"

namespace vnpu::check {
namespace {

constexpr size_t kMaxPathBytes = 1024;
constexpr size_t kMaxTextBytes = 400;
constexpr size_t kMaxNoteBytes = 2048;
constexpr size_t kMaxNameBytes = 256;
constexpr int kMaxCallers = 32;
constexpr int kMaxBuffers = 512;

Buffer BufferFrom(const v1::Buffer& message) {
  const bool names_memory = v1::Memory_IsValid(message.memory());
  return {.kind = Printable(message.kind(), kMaxNameBytes),
          .name = Printable(message.name(), kMaxNameBytes),
          .memory = names_memory ? static_cast<Memory>(message.memory()) : Memory::kNone,
          .allocation = message.allocation(),
          .range = {message.begin(), message.end()},
          .index = message.index(),
          .file = Printable(message.file(), kMaxPathBytes),
          .line = message.line()};
}

KernelContext ContextFrom(const v1::KernelContext& message) {
  KernelContext context{.kernel = Printable(message.kernel(), kMaxNameBytes)};
  for (const v1::Buffer& buffer : message.buffers() | std::views::take(kMaxBuffers)) {
    if (buffer.begin() >= 0) context.buffers.push_back(BufferFrom(buffer));
  }
  return context;
}

}  // namespace

Site SiteFrom(const v1::Site& message) {
  Site site{.file = Printable(message.file(), kMaxPathBytes),
            .line = message.line(),
            .text = Printable(message.text(), kMaxTextBytes),
            .library = message.library(),
            .note = PrintableLines(message.note(), kMaxNoteBytes),
            .function = Printable(message.function(), kMaxNameBytes),
            .context_id = message.context_id()};
  for (const v1::Frame& caller : message.callers() | std::views::take(kMaxCallers)) {
    site.callers.push_back({Printable(caller.function(), kMaxNameBytes),
                            Printable(caller.file(), kMaxPathBytes), caller.line()});
  }
  if (message.has_context()) {
    site.context = std::make_shared<const KernelContext>(ContextFrom(message.context()));
  }
  return site;
}

void Fill(const Site& site, v1::Site& message) {
  message.set_file(site.file);
  message.set_line(site.line);
  message.set_text(site.text);
  message.set_library(site.library);
  message.set_note(site.note);
  message.set_function(site.function);
  for (const Frame& caller : site.callers) Fill(caller, *message.add_callers());
  message.set_context_id(site.context_id);
  if (!site.context) return;
  v1::KernelContext& context = *message.mutable_context();
  context.set_kernel(site.context->kernel);
  for (const Buffer& buffer : site.context->buffers) Fill(buffer, *context.add_buffers());
}

void Fill(const Frame& frame, v1::Frame& message) {
  message.set_function(frame.function);
  message.set_file(frame.file);
  message.set_line(frame.line);
}

void Fill(const Buffer& buffer, v1::Buffer& message) {
  message.set_kind(buffer.kind);
  message.set_name(buffer.name);
  message.set_memory(static_cast<v1::Memory>(buffer.memory));
  message.set_allocation(buffer.allocation);
  message.set_begin(buffer.range.begin);
  message.set_end(buffer.range.end);
  message.set_index(buffer.index);
  message.set_file(buffer.file);
  message.set_line(buffer.line);
}

}  // namespace vnpu::check
