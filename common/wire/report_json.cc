#include "common/wire/report_json.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/wire/json.h"
#include "vnpu/error.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {

v1::Report ReadReport(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr size_t kMaxCauseBytes = 200;
  std::string json = ReadFile(path);
  if (json.starts_with(kByteOrderMark)) json.erase(0, kByteOrderMark.size());
  v1::Report report;
  const auto status = google::protobuf::util::JsonStringToMessage(json, &report);
  if (status.ok()) return report;
  throw InvalidArgument(fmt::format("{} is not a report or a baseline, in JSON and UTF-8: {}",
                                    Printable(path),
                                    PrintableLines(std::string(status.message()), kMaxCauseBytes)));
}

std::string JsonString(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(text);
  const std::string json = ToJson(value);
  return json.substr(0, json.rfind('"') + 1);
}

}  // namespace vnpu
