#include "common/base/file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "vnpu/error.h"

namespace vnpu {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void Fail(std::string_view verb, const std::string& path) {
  throw InvalidArgument(fmt::format("cannot {} {}: {}", verb, path, std::strerror(errno)));
}

}  // namespace

std::string ReadFile(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) Fail("read", path);
  std::string content;
  char buffer[1 << 16];
  while (const size_t size = std::fread(buffer, 1, sizeof buffer, file.get())) {
    content.append(buffer, size);
  }
  if (std::ferror(file.get()) != 0) Fail("read", path);
  return content;
}

void WriteFile(const std::string& path, std::string_view content) {
  const File file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0) {
    Fail("write", path);
  }
}

void CheckWritable(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    errno = EISDIR;
    Fail("write", path);
  }
  if (access(path.c_str(), W_OK) == 0) return;
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (errno != ENOENT || access(folder.empty() ? "." : folder.c_str(), W_OK | X_OK) != 0) {
    Fail("write", path);
  }
}

}  // namespace vnpu
