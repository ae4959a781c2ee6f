#include "client/lib/job.h"

#include <algorithm>
#include <charconv>
#include <string_view>

namespace vnpu {
namespace {

// Keeps the request small. Further numbers must be equal.
constexpr int kMaxNumbers = 256;

uint64_t Digest(std::string_view bytes) { return std::hash<std::string_view>()(bytes) | 1; }

// Only a digest leaves the process, since arguments may hold secrets.
void DigestArguments(const std::vector<std::string>& arguments, int ranks, v1::CommandLine& line) {
  constexpr char kDigits[] = "0123456789";
  std::string text;
  for (std::string_view rest : arguments) {
    // torch.distributed.launch adds it, and it counts on each host anew.
    if (rest.starts_with("--local-rank=") || rest.starts_with("--local_rank=")) continue;
    while (!rest.empty()) {
      const size_t digits = std::min(rest.find_first_not_of(kDigits), rest.size());
      const std::string_view part = rest.substr(0, std::max<size_t>(digits, 1));
      int number = ranks;
      if (digits > 0) std::from_chars(part.begin(), part.end(), number);
      if (number < ranks && line.numbers_size() < kMaxNumbers) {
        line.add_numbers(number);
        text += '\1';
      } else {
        text += part;
      }
      rest.remove_prefix(part.size());
    }
    text += '\0';
  }
  line.set_digest(Digest(text));
}

}  // namespace

void DescribeJob(const RunOptions& options, v1::JoinRunRequest& request) {
  if (options.ranks == 1) return;
  // Every job that leaves torchrun's run id alone has this name.
  request.set_device_is_ambiguous(options.device.starts_with("torchrun-") &&
                                  options.device.ends_with(".none"));
  if (options.arguments) {
    DigestArguments(*options.arguments, options.ranks, *request.mutable_command_line());
  }
}

uint64_t DigestOfData(const RunOptions& options, std::span<const std::byte> data) {
  if (options.ranks == 1 || !options.arguments) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(data.data()), data.size());
  // A program may load its input on rank 0 alone, and leave the others' buffers zeroed.
  const bool is_blank = bytes.find_first_not_of('\0') == std::string_view::npos;
  return options.rank != 0 && is_blank ? 0 : Digest(bytes);
}

}  // namespace vnpu
