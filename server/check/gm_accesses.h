#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "server/check/findings.h"
#include "server/check/memory_checker.h"
#include "server/check/sites.h"

namespace vnpu::v1 {
class Footprint;
}

namespace vnpu::check {

// What a launch did to GM, line by line. It outlasts the shadow memory that it is read from.
class GmAccesses {
 public:
  void Add(const Region& allocation, const SiteTable& sites);
  void Fill(const FindingLog& findings, v1::Footprint& footprint) const;

 private:
  struct Part {
    Access access;
    std::vector<Range> ranges;  // Ascending and apart.
  };

  void AddLogged(const Region& allocation, const SiteTable& sites);
  void Add(uint32_t allocation, uint32_t line, const Access& access, Range range);

  // By allocation, line, pipe and mode.
  std::map<std::tuple<uint32_t, uint32_t, Lane, Mode>, Part> parts_;
  int64_t ranges_ = 0;
  bool truncated_ = false;
};

}  // namespace vnpu::check
