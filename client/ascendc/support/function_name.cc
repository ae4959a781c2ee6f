#include "client/ascendc/support/function_name.h"

#include <absl/strings/str_replace.h>

#include <boost/core/demangle.hpp>
#include <cctype>
#include <string_view>

namespace vnpu::ascendc {

std::string ShortFunctionName(const char* symbol) {
  // A plain name such as "f" would be read as the type float.
  const std::string full = absl::StrReplaceAll(
      std::string_view(symbol).starts_with("_Z") ? boost::core::demangle(symbol) : symbol,
      {{"(anonymous namespace)::", ""}, {") const", ")"}, {"{lambda", "lambda{"}});
  std::string name;
  int depth = 0;
  for (std::string_view rest = full; !rest.empty(); rest.remove_prefix(1)) {
    const char c = rest.front();
    if (depth == 0 && (name == "operator" || name.ends_with("::operator")) &&
        std::ispunct(static_cast<unsigned char>(c)) != 0 && c != '_') {
      return name.append(rest.substr(0, c == '(' ? 2 : rest.find_first_of("( ")));
    }
    if (std::string_view("<({[").find(c) != std::string_view::npos) {
      ++depth;
    } else if (std::string_view(">)}]").find(c) != std::string_view::npos) {
      --depth;
    } else if (depth == 0 && c != ' ') {
      name += c;
    } else if (depth == 0 && !name.ends_with("operator") && !rest.starts_with(" [")) {
      name.clear();  // It was the return type.
    }
  }
  return name;
}

}  // namespace vnpu::ascendc
