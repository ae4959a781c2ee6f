#include "client/ascendc/support/function_name.h"

#include <absl/strings/str_replace.h>

#include <boost/core/demangle.hpp>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace vnpu::ascendc {
namespace {

// For a symbol in a form that is newer than the demangler: the names before any template argument.
std::string LeadingNames(const char* symbol) {
  if (std::string_view(symbol).starts_with("_ZZ")) return "lambda::operator()";
  std::string names;
  for (const char* rest = symbol + std::strspn(symbol, "_ZNKL"); *rest >= '1' && *rest <= '9';) {
    char* name = nullptr;
    const size_t wanted = std::strtoul(rest, &name, 10);
    const size_t length = strnlen(name, wanted);
    names.append(names.empty() ? "" : "::").append(name, length);
    rest = name + length;
  }
  return names.empty() ? symbol : names;
}

std::string Demangled(const char* symbol) {
  // A plain name such as "f" would be read as the type float.
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::string name = boost::core::demangle(symbol);
  return name != symbol ? name : LeadingNames(symbol);
}

}  // namespace

std::string ShortFunctionName(const char* symbol) {
  const std::string full = absl::StrReplaceAll(Demangled(symbol), {{"(anonymous namespace)::", ""},
                                                                   {"_GLOBAL__N_1::", ""},
                                                                   {") const", ")"},
                                                                   {"{lambda", "lambda{"}});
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
