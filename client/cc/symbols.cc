#include "client/cc/symbols.h"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <set>
#include <sstream>
#include <string>

#include "client/cc/process.h"
#include "common/base/file.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

struct Symbol {
  bool IsCodeOrConstant() const {
    return is_function || section.starts_with(".rodata") || section.starts_with(".data.rel.ro");
  }
  // An inline function or an instance of a template, which has a section of its own.
  bool IsInline() const {
    return is_weak && name.starts_with("_Z") && section.find("._Z") != std::string::npos;
  }

  std::string name;
  std::string offset;  // In hexadecimal.
  bool is_weak;
  bool is_function;
  std::string section;
};

std::vector<Symbol> ExportsOf(const fs::path& object) {
  const fs::path listing = object.string() + ".symbols";
  Run({"nm", "--format=sysv", "--defined-only", "--extern-only", object}, listing);
  std::vector<Symbol> symbols;
  std::istringstream lines(ReadFile(listing));
  for (std::string line; std::getline(lines, line);) {
    enum Column : uint8_t { kName, kValue, kClass, kType, kSize, kLine, kSection, kColumns };
    std::vector<std::string> row;
    boost::split(row, line, [](char c) { return c == '|'; });
    if (row.size() != kColumns) continue;
    for (std::string& cell : row) boost::trim(cell);
    symbols.push_back({row[kName], row[kValue], row[kClass] == "W" || row[kClass] == "V",
                       row[kType] == "FUNC", row[kSection]});
  }
  return symbols;
}

// Without their groups, sections are no longer dropped in favour of another object's.
void Edit(const fs::path& object, const std::string& options, const fs::path& output) {
  const std::string file = object.string() + ".options";
  WriteFile(file, "--remove-section=.group\n" + options);
  Run({"objcopy", "@" + file, object, output});
}

std::string OptionsForFirst(const std::vector<Symbol>& symbols) {
  std::string options;
  for (const Symbol& symbol : symbols) {
    // Exceptions and casts compare the addresses of vtables and type information.
    if (!symbol.IsInline() || !symbol.IsCodeOrConstant() || symbol.name.starts_with("_ZT"))
      continue;
    options +=
        fmt::format("-L {0} --add-symbol {0}={1}:0x{2},weak,{3}\n", symbol.name, symbol.section,
                    symbol.offset, symbol.is_function ? "function" : "object");
  }
  return options;
}

std::string OptionsForLater(const std::vector<Symbol>& symbols,
                            const std::set<std::string>& taken) {
  // The variant's own registrations have a priority, and so a section of another name.
  std::string options = "--remove-section=.init_array --remove-section=.fini_array\n";
  for (const Symbol& symbol : symbols) {
    if (!symbol.IsInline() && !taken.contains(symbol.name)) continue;
    options += fmt::format("{} {}\n", symbol.IsCodeOrConstant() ? "-L" : "-W", symbol.name);
  }
  return options;
}

}  // namespace

void MergeVariants(const std::vector<fs::path>& objects, const fs::path& output) {
  if (objects.size() == 1) return Edit(objects[0], OptionsForFirst(ExportsOf(objects[0])), output);
  Command link = {"ld", "-r", "-o", output};
  std::set<std::string> taken;
  for (const fs::path& object : objects) {
    const std::vector<Symbol> symbols = ExportsOf(object);
    Edit(object, object == objects[0] ? OptionsForFirst(symbols) : OptionsForLater(symbols, taken),
         object);
    for (const Symbol& symbol : symbols) taken.insert(symbol.name);
    link.push_back(object);
  }
  Run(link);
}

}  // namespace vnpu::cc
