#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "server/check/access.h"

namespace vnpu::check {

struct Frame {
  std::string function;
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const Frame&) const = default;
};

// Bytes that a kernel knows by a name. The fields are those of v1::Buffer.
struct Buffer {
  std::string kind;
  std::string name;
  Memory memory = Memory::kNone;
  uint32_t allocation = 0;
  Range range;
  uint32_t index = 0;
  std::string file;
  uint32_t line = 0;
};

struct KernelContext {
  std::string kernel;
  std::vector<Buffer> buffers;
};

// Where an instruction was written. The fields are those of v1::Site.
struct Site {
  std::string file;
  uint32_t line = 0;
  std::string text;
  bool library = false;  // A library such as TQue issued the instruction for this line.
  std::string note;      // A Fault's message.
  std::string function;
  std::vector<Frame> callers;
  uint64_t context_id = 0;
  std::shared_ptr<const KernelContext> context;  // Only where `context_id` is introduced.

  bool known() const { return line != 0; }
  auto operator<=>(const Site&) const = default;
};

// The source positions of one launch. Site 0 is the unknown one.
class SiteTable {
 public:
  SiteTable() { Intern({}); }

  // Once the table is large, new sites lose their stacks and contexts, so that those cannot take a
  // launch past the server's limits.
  SiteId Intern(Site site);
  const Site& operator[](SiteId id) const { return *rows_[id].site; }
  size_t size() const { return rows_.size(); }
  // An estimate of the memory that it holds.
  int64_t bytes() const { return bytes_; }

  // The same for all sites on one line of one file that were reached through the same calls.
  uint32_t LineKey(SiteId id) const { return rows_[id].line_key; }
  // Which of two sites comes first in the source of the innermost function that leads to both.
  // Unordered if that is not known.
  std::partial_ordering SourceOrder(SiteId a, SiteId b) const;
  // Null if the site has none.
  const KernelContext* ContextOf(SiteId id) const;
  // The first name that a client gave the kernel; empty if none did.
  const std::string& kernel() const { return kernel_; }

  // "FILE:LINE"; or "line LINE" if the reader is already looking at the file of `beside`.
  std::string Position(SiteId id, SiteId beside = 0) const;
  // " at " and the position, or nothing for an unknown site.
  std::string At(SiteId id, SiteId beside = 0) const;

 private:
  struct Row {
    const Site* site;
    uint32_t line_key;
  };

  void AddContext(uint64_t id, std::shared_ptr<const KernelContext> context);
  uint32_t AddLineKey(const Site& site);

  std::map<Site, SiteId> ids_;
  // By the line and the key of its caller, so each call path is a chain of entries.
  std::map<std::tuple<uint32_t, uint32_t, std::string>, uint32_t> line_keys_;
  std::map<uint64_t, std::shared_ptr<const KernelContext>> contexts_;
  std::vector<Row> rows_;
  std::string kernel_;
  int64_t bytes_ = 0;
};

}  // namespace vnpu::check
