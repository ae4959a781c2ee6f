// Stands in for libFuzzer: PROGRAM RUNS [FOLDER] tries the same inputs every time. They are the
// folder's files and mutations of them, or without a folder, random bytes.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "tests/fuzz/fuzz.h"

namespace {

constexpr size_t kMaxRandomBytes = 2000;
constexpr size_t kMaxSpliceBytes = 24;

std::vector<std::string> FilesIn(const char* folder) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream in(entry.path(), std::ios::binary);
    files.emplace_back(std::istreambuf_iterator<char>(in), std::istreambuf_iterator<char>());
  }
  vnpu::fuzz::Require(!files.empty(), "the folder has files");
  std::ranges::sort(files);
  return files;
}

std::string RandomBytes(std::mt19937& random, size_t most) {
  std::string bytes(random() % (most + 1), '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

std::string Mutation(std::mt19937& random, const std::vector<std::string>& corpus) {
  std::string text = corpus[random() % corpus.size()];
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::string& donor = corpus[random() % corpus.size()];
    const size_t from = random() % (donor.size() + 1);
    const std::string insertion =
        random() % 4 == 0 ? RandomBytes(random, 2) : donor.substr(from, random() % kMaxSpliceBytes);
    const size_t at = random() % (text.size() + 1);
    text.replace(at, random() % kMaxSpliceBytes, insertion);
  }
  return text;
}

void Try(const std::string& input) {
  LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
}

}  // namespace

int main(int argc, char** argv) {
  vnpu::fuzz::Require(argc == 2 || argc == 3, "the arguments are RUNS [FOLDER]");
  const auto corpus = argc == 3 ? FilesIn(argv[2]) : std::vector<std::string>();
  std::ranges::for_each(corpus, Try);
  std::mt19937 random(1);
  for (int run = std::atoi(argv[1]); run > 0; --run) {
    Try(corpus.empty() ? RandomBytes(random, kMaxRandomBytes) : Mutation(random, corpus));
  }
}
