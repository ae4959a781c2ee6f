#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace vnpu {

namespace v1 {
class Report;
}

struct Finding {
  struct Site {
    std::string file;
    int line = 0;
    std::string core;
    std::string pipe;
  };

  std::string kind;  // "race", "deadlock" and so on.
  bool is_error = true;
  uint32_t count = 1;
  std::string message;
  std::vector<Site> sites;
  std::string fix;
};

// The findings of one launch, or of several.
class Report {
 public:
  Report();

  std::vector<Finding> findings() const;
  bool Has(std::string_view kind) const;
  bool HasErrors() const;
  // A finding stopped a launch before its end.
  bool stopped() const;

  // Adds the findings of `other`, folding those of one kind at the same lines.
  void Merge(const Report& other);

  // Reads like a compiler's errors; empty without findings.
  std::string Text(bool colour = false) const;
  std::string Json() const;

  // For vnpu's own front ends; not a stable interface.
  explicit Report(v1::Report message);
  const v1::Report& message() const { return *message_; }

 private:
  std::shared_ptr<const v1::Report> message_;
};

}  // namespace vnpu
