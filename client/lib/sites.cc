#include "client/lib/sites.h"

#include <filesystem>
#include <fstream>
#include <mutex>
#include <ranges>
#include <string>
#include <vector>

#include "common/base/text.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu {
namespace {

// All below the server's limits, so that it cuts nothing a second time.
constexpr size_t kMaxPathBytes = 1000;
constexpr size_t kMaxTextBytes = 380;
constexpr size_t kMaxNoteBytes = 2000;
constexpr size_t kMaxNameBytes = 240;
constexpr size_t kMaxCallers = 32;
// Recursion, or ever new layouts of buffers, could make sites without end. Past this many, a new
// site is its line alone.
constexpr uint32_t kMaxDetailedSites = 8192;

std::string SourceLine(const std::string& path, uint32_t line) {
  static std::mutex mutex;
  // Never destroyed: kernels may still run while the process exits.
  static auto& files = *new std::map<std::string, std::vector<std::string>>;
  const std::lock_guard lock(mutex);
  const auto [file, is_new] = files.try_emplace(path);
  if (std::error_code error; is_new && std::filesystem::is_regular_file(path, error)) {
    std::ifstream in(path);
    for (std::string text; std::getline(in, text);) file->second.push_back(std::move(text));
  }
  return line >= 1 && line <= file->second.size() ? file->second[line - 1] : "";
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r")));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

// The first argument of the InitBuffer call at a line. Empty unless the line has just one.
std::string InitBufferArgument(const char* file, uint32_t line) {
  constexpr std::string_view kCall = "InitBuffer(";
  std::string text = SourceLine(file, line);
  text = text.substr(0, text.find("//"));
  const size_t call = text.find(kCall);
  if (call == std::string::npos || call != text.rfind(kCall)) return "";
  text = text.substr(call + kCall.size()) + SourceLine(file, line + 1);
  const size_t comma = text.find(',');
  std::string_view name = Trimmed(std::string_view(text).substr(0, comma));
  if (name.starts_with("this->")) name.remove_prefix(std::string_view("this->").size());
  const bool is_whole = comma != std::string::npos && name.find_first_of("(</") == name.npos;
  return is_whole ? std::string(name) : "";
}

void FillContext(const KernelContext& context, v1::KernelContext& message) {
  constexpr const char* kKinds[] = {"parameter", "queue", "buffer"};
  message.set_kernel(Printable(context.kernel(), kMaxNameBytes));
  for (const KernelContext::Buffer& buffer : context.buffers()) {
    const std::string name =
        buffer.name.empty() ? InitBufferArgument(buffer.file, buffer.line) : buffer.name;
    v1::Buffer& out = *message.add_buffers();
    out.set_kind(kKinds[static_cast<int>(buffer.kind)]);
    out.set_name(Printable(name, kMaxNameBytes));
    out.set_memory(static_cast<v1::Memory>(buffer.memory));
    out.set_allocation(buffer.allocation);
    out.set_begin(buffer.begin);
    out.set_end(buffer.end);
    out.set_index(buffer.index);
    out.set_file(Printable(buffer.file, kMaxPathBytes));
    out.set_line(buffer.line);
  }
}

}  // namespace

void FillSite(const Where& where, v1::Site& site) {
  const std::string file = where.file != nullptr ? where.file : "";
  std::string text = where.text.empty() ? SourceLine(file, where.line) : std::string(where.text);
  text.erase(text.find_last_not_of(" \t\r") + 1);
  site.set_file(Printable(file, kMaxPathBytes));
  site.set_line(where.line);
  site.set_text(Printable(text, kMaxTextBytes));
  site.set_library(where.library);
  if (where.stack == nullptr) return;
  site.set_function(Printable(where.stack->function, kMaxNameBytes));
  for (const CallStack::Frame& caller : where.stack->callers | std::views::take(kMaxCallers)) {
    v1::Frame& frame = *site.add_callers();
    frame.set_function(Printable(caller.function, kMaxNameBytes));
    frame.set_file(Printable(caller.file, kMaxPathBytes));
    frame.set_line(caller.line);
  }
}

void FillSite(const Where& where, v1::FindingSite& site) {
  v1::Site source;
  FillSite(where, source);
  site.set_file(source.file());
  site.set_line(source.line());
  site.set_text(source.text());
  if (!source.function().empty()) site.set_function(source.function());
  *site.mutable_callers() = source.callers();
}

uint32_t ClientSites::FindOrAdd(const Where& where, v1::ExecuteRequest& batch) {
  if (const auto known = numbers_.find(KeyOf(where)); known != numbers_.end()) return known->second;
  const Where plain(where.file, where.line, where.text, where.library);
  const Where& sent = count_ < kMaxDetailedSites ? where : plain;
  uint32_t& number = numbers_[KeyOf(sent)];
  if (number == 0) number = Add(sent, {}, batch);
  return number;
}

uint32_t ClientSites::AddFault(const Where& where, std::string_view message,
                               v1::ExecuteRequest& batch) {
  return Add(where, message, batch);
}

uint32_t ClientSites::Add(const Where& where, std::string_view note, v1::ExecuteRequest& batch) {
  v1::Site& site = *batch.add_sites();
  FillSite(where, site);
  site.set_note(PrintableLines(note, kMaxNoteBytes));
  if (where.context != nullptr) {
    site.set_context_id(where.context->id());
    if (sent_contexts_.insert(site.context_id()).second) {
      FillContext(*where.context, *site.mutable_context());
    }
  }
  batch_bytes_ += site.ByteSizeLong();
  return ++count_;
}

}  // namespace vnpu
