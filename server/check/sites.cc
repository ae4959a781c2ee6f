#include "server/check/sites.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace vnpu::check {
namespace {

constexpr size_t kMaxDetailedSites = 1 << 15;
constexpr int64_t kMaxDetailedBytes = 32 << 20;

// A file's name is held twice: by the site, and by its line key.
size_t BytesOf(const Site& site) {
  size_t bytes = 2 * (sizeof(Site) + site.file.size()) + site.text.size() + site.note.size() +
                 site.function.size();
  for (const Frame& frame : site.callers) {
    bytes += 2 * (sizeof(Frame) + frame.file.size()) + frame.function.size();
  }
  return bytes;
}

size_t BytesOf(const KernelContext& context) {
  size_t bytes = sizeof(KernelContext) + context.kernel.size();
  for (const Buffer& buffer : context.buffers) {
    bytes += sizeof(Buffer) + buffer.kind.size() + buffer.name.size() + buffer.file.size();
  }
  return bytes;
}

// The site's own frame and its callers', from the kernel inwards.
std::vector<Frame> PathOf(const Site& site) {
  std::vector<Frame> path(site.callers.rbegin(), site.callers.rend());
  path.push_back({site.function, site.file, site.line});
  return path;
}

}  // namespace

SiteId SiteTable::Intern(Site site) {
  const bool has_room = rows_.size() < kMaxDetailedSites && bytes_ < kMaxDetailedBytes;
  if (auto context = std::move(site.context); context && site.context_id != 0 && has_room) {
    AddContext(site.context_id, std::move(context));
  }
  if (!has_room && !ids_.contains(site)) {
    site.callers.clear();
    site.context_id = 0;
  }
  const auto [entry, is_new] = ids_.try_emplace(std::move(site), rows_.size());
  if (is_new) {
    rows_.push_back({&entry->first, AddLineKey(entry->first)});
    bytes_ += static_cast<int64_t>(BytesOf(entry->first));
  }
  return entry->second;
}

void SiteTable::AddContext(uint64_t id, std::shared_ptr<const KernelContext> context) {
  const auto [entry, is_new] = contexts_.try_emplace(id, std::move(context));
  if (!is_new) return;
  bytes_ += static_cast<int64_t>(BytesOf(*entry->second));
  if (kernel_.empty()) kernel_ = entry->second->kernel;
}

uint32_t SiteTable::AddLineKey(const Site& site) {
  uint32_t key = 0;
  const auto extend = [&](const std::string& file, uint32_t line) {
    key = line_keys_.try_emplace({key, line, file}, line_keys_.size() + 1).first->second;
  };
  for (const Frame& caller : site.callers | std::views::reverse) extend(caller.file, caller.line);
  extend(site.file, site.line);
  return key;
}

std::partial_ordering SiteTable::SourceOrder(SiteId a, SiteId b) const {
  // A script is one function. A kernel's lines without a stack may be in any.
  const auto is_placed = [](const Site& site) {
    return site.known() && (site.context_id == 0 || !site.function.empty());
  };
  if (!is_placed((*this)[a]) || !is_placed((*this)[b])) return std::partial_ordering::unordered;
  if (LineKey(a) == LineKey(b)) return std::partial_ordering::equivalent;
  const std::vector<Frame> left = PathOf((*this)[a]);
  const std::vector<Frame> right = PathOf((*this)[b]);
  const auto [x, y] = std::ranges::mismatch(left, right);
  if (x == left.end() || y == right.end() || x->function != y->function || x->file != y->file) {
    return std::partial_ordering::unordered;
  }
  return x->line <=> y->line;
}

const KernelContext* SiteTable::ContextOf(SiteId id) const {
  const auto found = contexts_.find((*this)[id].context_id);
  return found != contexts_.end() ? found->second.get() : nullptr;
}

std::string SiteTable::Position(SiteId id, SiteId beside) const {
  const Site& site = (*this)[id];
  if (!site.known()) return "an unnamed line";
  if (site.file == (*this)[beside].file) return fmt::format("line {}", site.line);
  return fmt::format("{}:{}", site.file, site.line);
}

std::string SiteTable::At(SiteId id, SiteId beside) const {
  return (*this)[id].known() ? " at " + Position(id, beside) : "";
}

}  // namespace vnpu::check
