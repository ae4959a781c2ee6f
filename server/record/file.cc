#include "server/record/file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "common/base/text.h"
#include "common/isa/codec.h"
#include "vnpu/error.h"
#include "vnpu/v1/recording.pb.h"

namespace vnpu::record {
namespace {

static_assert(std::endian::native == std::endian::little);

// As in PNG, the first byte and the line endings show a transfer that took the file for text.
constexpr std::string_view kMagic = "\x89VNPU\r\n\n";
constexpr size_t kSizeOffset = kMagic.size() + sizeof(uint32_t);
constexpr int64_t kSavedBytesPerUnit = 256;
constexpr size_t kPieceBytes = 1 << 20;

uint32_t VersionOf(std::string_view packed) {
  int level = kFirstInstructionLevel;
  Decoder decoder;
  for (decoder.Start(packed); !decoder.done();) level = std::max(level, LevelOf(decoder.Next()));
  return level;
}

template <typename Integer>
std::string BytesOf(Integer value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

uint32_t Checksum(uint32_t so_far, std::string_view bytes) {
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

class FileReader {
 public:
  explicit FileReader(const std::string& path)
      : name_(Printable(path)), file_(std::fopen(path.c_str(), "rb"), std::fclose) {
    if (!file_) FailToRead();
  }

  // Less only at the end of the file. It grows piece by piece, as `size` may be a lie.
  std::string Read(size_t size) {
    std::string bytes;
    while (bytes.size() < size && std::feof(file_.get()) == 0) {
      const size_t had = bytes.size();
      bytes.resize(had + std::min(size - had, kPieceBytes));
      bytes.resize(had + std::fread(&bytes[had], 1, bytes.size() - had, file_.get()));
      if (std::ferror(file_.get()) != 0) FailToRead();
    }
    position_ += bytes.size();
    return bytes;
  }

  std::string ReadAll(size_t size) {
    std::string bytes = Read(size);
    if (bytes.size() < size) Refuse(fmt::format("is truncated: it ends after {} bytes", position_));
    return bytes;
  }

  template <typename Integer>
  Integer ReadNumber() {
    Integer value = 0;
    std::memcpy(&value, ReadAll(sizeof value).data(), sizeof value);
    return value;
  }

  [[noreturn]] void Refuse(std::string_view cause) const {
    throw InvalidArgument(fmt::format("{} {}", name_, cause));
  }

 private:
  [[noreturn]] void FailToRead() const {
    throw InvalidArgument(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
  }

  const std::string name_;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  size_t position_ = 0;
};

}  // namespace

FileWriter::FileWriter(std::shared_ptr<const v1::Recording> recording)
    : recording_(std::move(recording)),
      end_(recording_->entries_size()),
      bytes_(std::string(kMagic) + BytesOf(kFormatVersion) + BytesOf(uint64_t{0})) {
  v1::Recording head;
  *head.mutable_device() = recording_->device();
  head.set_max_findings(recording_->max_findings());
  Append(head);
}

// Messages in a row read as one.
void FileWriter::Append(const v1::Recording& part) {
  const size_t had = bytes_.size();
  part.AppendToString(&bytes_);
  checksum_ = Checksum(checksum_, std::string_view(bytes_).substr(had));
}

bool FileWriter::Step(int64_t budget) {
  v1::Recording part;
  while (next_ < end_ && budget > 0) {
    const v1::Recording::Entry& entry = *part.add_entries() = recording_->entries(next_++);
    if (version_ < kFormatVersion) version_ = std::max(version_, VersionOf(entry.batch().packed()));
    budget -= 1 + static_cast<int64_t>(entry.ByteSizeLong()) / kSavedBytesPerUnit;
  }
  Append(part);
  return next_ < end_;
}

std::string FileWriter::Take() {
  const uint64_t body = bytes_.size() - kSizeOffset - sizeof body;
  bytes_.replace(kMagic.size(), sizeof version_, BytesOf(version_));
  bytes_.replace(kSizeOffset, sizeof body, BytesOf(body));
  bytes_ += BytesOf(checksum_);
  return std::move(bytes_);
}

std::shared_ptr<const v1::Recording> ReadRecording(const std::string& path) {
  FileReader file(path);
  const std::string magic = file.Read(kMagic.size());
  if (magic.empty()) file.Refuse("is empty");
  if (!kMagic.starts_with(magic)) file.Refuse("is not a recording; 'vnpu run --record' makes one");

  const auto version = file.ReadNumber<uint32_t>();
  if (version > kFormatVersion) {
    file.Refuse(
        fmt::format("needs a newer vnpu: its format is version {}, and this one reads up to {}",
                    version, kFormatVersion));
  }
  const auto size = file.ReadNumber<uint64_t>();
  if (version == 0 || size > kMaxBodyBytes) file.Refuse("is damaged: its header is impossible");
  const std::string body = file.ReadAll(size);
  if (file.ReadNumber<uint32_t>() != Checksum(0, body)) {
    file.Refuse("is damaged: its checksum does not match");
  }
  if (!file.Read(1).empty()) file.Refuse("is damaged: it goes on after its end");

  auto recording = std::make_shared<v1::Recording>();
  const google::protobuf::LogSilencer we_say_why;
  if (!recording->ParseFromString(body)) file.Refuse("is damaged: its body cannot be parsed");
  return recording;
}

}  // namespace vnpu::record
