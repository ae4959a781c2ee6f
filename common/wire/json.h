#pragma once

#include <string>

namespace google::protobuf {
class Message;
}

namespace vnpu {

// The standard JSON mapping, indented, with empty lists and zeros written out.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace vnpu
