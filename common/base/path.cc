#include "common/base/path.h"

#include <filesystem>

namespace vnpu {
namespace {

namespace fs = std::filesystem;

std::string Rooted(std::string_view path) {
  return (fs::path("/") / path).lexically_normal().string();
}

}  // namespace

bool SameSourceFile(std::string_view a, std::string_view b) {
  return Rooted(a).ends_with(Rooted(b)) || Rooted(b).ends_with(Rooted(a));
}

std::string RelativeIfBeneath(std::string_view path) {
  const fs::path normal = fs::path(path).lexically_normal();
  const fs::path relative = normal.lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? normal.string() : relative.string();
}

}  // namespace vnpu
