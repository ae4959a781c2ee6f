#include "server/check/sites.h"

#include <fmt/core.h>

namespace vnpu::check {

SiteId SiteTable::Intern(const Site& site) {
  const auto [entry, is_new] = ids_.try_emplace(site, rows_.size());
  if (is_new) {
    const auto line = line_keys_.try_emplace({site.file, site.line}, line_keys_.size()).first;
    rows_.push_back({&entry->first, line->second});
  }
  return entry->second;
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
