#include "client/script/lines.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "client/script/words.h"

namespace vnpu::script {
namespace {

void AppendUtf8(uint32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80 >> trailing | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 63));
}

std::string FromUtf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> uint32_t {
    if (at + 1 >= bytes.size()) return 0;
    return static_cast<uint8_t>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    uint32_t code = unit(at);
    if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {  // A surrogate pair.
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    AppendUtf8(code, text);
  }
  return text;
}

// What web pages, word processors and Chinese input methods put in place of ASCII.
constexpr std::pair<std::string_view, std::string_view> kLookAlikes[] = {
    {"\u00a0", " "}, {"\u202f", " "}, {"\u3000", " "}, {"\u200b", ""},  {"\ufeff", ""},
    {"\u2212", "-"}, {"\uff0c", ","}, {"\uff1a", ":"}, {"\uff1b", ";"}, {"\uff08", "("},
    {"\uff09", ")"}, {"\u3010", "["}, {"\u3011", "]"}, {"\x1a", ""}};

}  // namespace

std::string DecodeText(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return FromUtf16(bytes.substr(2), /*big_endian=*/false);
  if (bytes.starts_with("\xfe\xff")) return FromUtf16(bytes.substr(2), /*big_endian=*/true);
  return std::string(bytes.substr(bytes.starts_with("\ufeff") ? 3 : 0));
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line;
}

std::string CodeOf(std::string_view line) {
  line = line.substr(0, std::min(line.find('#'), line.find("//")));
  std::string code;
  while (!line.empty()) {
    std::pair<std::string_view, std::string_view> next{line.substr(0, 1), line.substr(0, 1)};
    if (line[0] < ' ' || line[0] > '~') {
      for (const auto& look_alike : kLookAlikes) {
        if (line.starts_with(look_alike.first)) next = look_alike;
      }
    }
    code += next.second;
    line.remove_prefix(next.first.size());
  }
  return code;
}

std::vector<std::string_view> StatementsOf(std::string_view code) {
  std::vector<std::string_view> statements;
  while (!code.empty()) {
    const size_t length = std::clamp<size_t>(code.find_first_of("{};"), 1, code.size());
    const std::string_view statement = Trim(code.substr(0, length));
    if (!statement.empty() && statement != ";") statements.push_back(statement);
    code.remove_prefix(length);
  }
  return statements;
}

}  // namespace vnpu::script
