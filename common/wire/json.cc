#include "common/wire/json.h"

#include <google/protobuf/util/json_util.h>

#include "vnpu/error.h"

namespace vnpu {

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Error(ErrorCode::kInternal, status.ToString());
  return json;
}

}  // namespace vnpu
