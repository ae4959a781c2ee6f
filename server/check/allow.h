#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "server/check/sites.h"
#include "vnpu/detail/finding_kind.h"

namespace vnpu::check {

// The findings that the user has asked to see only as warnings.
class AllowList {
 public:
  // Takes KIND or KIND@FILE:LINE. Throws InvalidArgument for anything else, and for a kind that
  // always stops the launch.
  void Add(std::string_view rule);

  // A rule's FILE matches any path that ends in it.
  bool Allows(FindingKind kind, const Site& site) const;

 private:
  struct Rule {
    FindingKind kind;
    std::string file;
    uint32_t line = 0;  // 0: anywhere.
  };

  std::vector<Rule> rules_;
};

}  // namespace vnpu::check
