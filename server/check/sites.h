#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "server/check/access.h"

namespace vnpu::check {

struct Site {
  std::string file;
  uint32_t line = 0;
  std::string text;
  bool library = false;  // A library such as TQue issued the instruction for this line.
  std::string note;      // A Fault's message.

  bool known() const { return line != 0; }
  auto operator<=>(const Site&) const = default;
};

// The source positions of one launch. Site 0 is the unknown one.
class SiteTable {
 public:
  SiteTable() { Intern({}); }

  SiteId Intern(const Site& site);
  const Site& operator[](SiteId id) const { return *rows_[id].site; }
  size_t size() const { return rows_.size(); }

  // The same for all sites on one line of one file.
  uint32_t LineKey(SiteId id) const { return rows_[id].line_key; }

  // "FILE:LINE"; or "line LINE" if the reader is already looking at the file of `beside`.
  std::string Position(SiteId id, SiteId beside = 0) const;
  // " at " and the position, or nothing for an unknown site.
  std::string At(SiteId id, SiteId beside = 0) const;

 private:
  struct Row {
    const Site* site;
    uint32_t line_key;
  };

  std::map<Site, SiteId> ids_;
  std::map<std::pair<std::string, uint32_t>, uint32_t> line_keys_;
  std::vector<Row> rows_;
};

}  // namespace vnpu::check
