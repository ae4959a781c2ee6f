// Running the compiler and binutils, and the files that pass between them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vnpu::cc {

using Command = std::vector<std::string>;

inline Command& operator+=(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}
inline Command operator+(Command command, const Command& more) { return command += more; }

// As exec takes them: with a null pointer last.
std::vector<char*> PointersTo(std::vector<std::string>& words);

// A step of the build failed, and has said why.
struct StepFailed {};

// Throws StepFailed, or InvalidArgument if the program cannot be started. Its standard output goes
// to the file `output`, if one is given.
void Run(Command command, const std::filesystem::path& output = {});

// Empty for anything but a regular file, since reading a pipe would take its contents from the
// compiler.
std::string ReadIfRegular(const std::filesystem::path& path);

class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// While it lives, what this process and its children write to stderr goes to a file.
class StderrToFile {
 public:
  explicit StderrToFile(const std::filesystem::path& file);
  StderrToFile(const StderrToFile&) = delete;
  StderrToFile& operator=(const StderrToFile&) = delete;
  ~StderrToFile();

 private:
  int original_;
};

}  // namespace vnpu::cc
