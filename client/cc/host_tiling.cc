#include "client/cc/host_tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>
#include <string_view>

#include "client/cc/kernels.h"
#include "client/cc/process.h"
#include "client/cc/rewriter.h"
#include "common/base/file.h"

namespace vnpu::cc {
namespace {

namespace fs = std::filesystem;

// So that the operator AddCustom matches the kernel add_custom.
std::string Folded(std::string_view name) {
  std::string folded;
  for (const unsigned char c : name) {
    if (c != '_') folded += static_cast<char>(std::tolower(c));
  }
  return folded;
}

class HostDefinitions {
 public:
  // REGISTER_TILING_DATA_CLASS(Op, Type) or, for one tiling key, (Op_KEY, Type).
  struct Registration {
    std::string op;
    std::string key;
    std::string type;
  };

  void Read(const std::string& text) {
    const Tokens tokens(text);
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] == "BEGIN_TILING_DATA_DEF") {
        const size_t end = tokens.Find("END_TILING_DATA_DEF", i, kNone);
        if (end != kNone) structs.emplace(tokens[i + 2], tokens.Join(i, end));
      } else if (tokens[i] == "REGISTER_TILING_DATA_CLASS") {
        ReadRegistration(tokens[i + 2], tokens[i + 4]);
      } else if (tokens.IsOneOf(i, {"constexpr", "const"}) && tokens[i + 3] == "=") {
        const size_t end = std::min(tokens.Find(";", i, kNone), tokens.size());
        constants_.emplace(tokens[i + 2], "constexpr " + tokens.Join(i + 1, end - 1) + ";");
      }
    }
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("#define")) continue;
      const Tokens words(std::string_view(line).substr(1));
      if (words.size() < 3) continue;
      constants_.emplace(words[1], fmt::format("constexpr auto {} = {};", words[1],
                                               words.Join(2, words.size() - 1)));
    }
  }

  // Appends the definition of `name`, if there is one, after those that it needs.
  void Write(const std::string& name, std::string& code) {
    const auto& table = structs.contains(name) ? structs : constants_;
    const auto found = table.find(name);
    if (found == table.end() || !written_.insert(name).second) return;
    const Tokens tokens(found->second);
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens.IsWord(i) && !NamesAField(tokens, i)) Write(std::string(tokens[i]), code);
      if (tokens[i] == "TILING_DATA_FIELD_DEF_STRUCT" &&
          !structs.contains(std::string(tokens[i + 2]))) {
        uses_library_structs = true;
      }
    }
    code += found->second + "\n";
  }

  std::map<std::string, std::string> structs;
  std::vector<Registration> registrations;
  bool uses_library_structs = false;

 private:
  static bool NamesAField(const Tokens& tokens, size_t index) {
    return tokens[index + 1] == ")" &&
           tokens[tokens.PartnerOf(index + 1) - 1].starts_with("TILING_DATA_FIELD_DEF");
  }

  void ReadRegistration(std::string_view op, std::string_view type) {
    const size_t joint = op.find_last_not_of("0123456789");
    const bool has_key = joint != kNone && op[joint] == '_' && joint + 1 < op.size();
    registrations.push_back({Folded(has_key ? op.substr(0, joint) : op),
                             std::string(has_key ? op.substr(joint + 1) : ""), std::string(type)});
  }

  std::map<std::string, std::string> constants_;
  std::set<std::string> written_;
};

// The types that GET_TILING_DATA may stand for, by tiling key. The default's key is empty.
std::map<std::string, std::string> DefaultTypes(const HostDefinitions& host,
                                                const Outline& source) {
  const std::vector<size_t> uses = source.Uses(kTilingType);
  const auto registers = [&](size_t use) { return source.tokens()[use - 1] == "using"; };
  if (uses.empty() || std::ranges::any_of(uses, registers)) return {};
  if (host.structs.size() == 1) return {{"", host.structs.begin()->first}};

  // Nested structs are registered too, under names that end in "Op".
  std::set<std::string> ops;
  for (const auto& registration : host.registrations) {
    if (registration.op != Folded(registration.type) + "op") ops.insert(registration.op);
  }
  if (ops.size() > 1) {
    ops.clear();
    for (const Kernel& kernel : KernelsIn(source)) {
      ops.insert(Folded(source.tokens()[kernel.declaration->name]));
    }
  }
  std::map<std::string, std::string> types;
  for (const auto& [op, key, type] : host.registrations) {
    if (ops.contains(op) && host.structs.contains(type)) types.emplace(key, type);
  }
  return types;
}

bool Defines(const Outline& source, std::string_view name) {
  return std::ranges::any_of(source.declarations(), [&](const Declaration& declaration) {
    return source.tokens()[declaration.name] == name &&
           (declaration.body != kNone || source.Says(declaration, {"using", "typedef"}));
  });
}

}  // namespace

std::vector<fs::path> HostTilingFilesFor(const fs::path& source) {
  fs::path folder = fs::absolute(source).lexically_normal();
  while (folder.has_relative_path() && folder.filename() != "op_kernel")
    folder = folder.parent_path();
  std::vector<fs::path> files;
  if (!folder.has_relative_path()) return files;
  std::error_code missing;
  for (const fs::path& file :
       fs::recursive_directory_iterator(folder.parent_path() / "op_host", missing)) {
    const std::string text = ReadIfRegular(file);
    if (text.find("BEGIN_TILING_DATA_DEF") != kNone ||
        text.find("REGISTER_TILING_DATA_CLASS") != kNone) {
      files.push_back(file);
    }
  }
  // Those at the top come first: subfolders hold the versions for other chips.
  std::ranges::sort(files, {}, [](const fs::path& file) {
    return std::pair(std::distance(file.begin(), file.end()), file);
  });
  return files;
}

std::string HostTilingHeader(const std::vector<fs::path>& host_files,
                             const Outline& kernel_source) {
  HostDefinitions host;
  for (const fs::path& file : host_files) host.Read(ReadFile(file));
  std::string definitions;
  std::string names;
  for (const auto& [name, definition] : host.structs) {
    if (kernel_source.Uses(name).empty() || Defines(kernel_source, name)) continue;
    host.Write(name, definitions);
    names += fmt::format("using vnpu_tiling::{};\n", name);
  }
  for (const auto& [key, type] : DefaultTypes(host, kernel_source)) {
    const bool own = Defines(kernel_source, type);
    if (!own) host.Write(type, definitions);
    names += fmt::format("#if {}\n#undef VNPU_TILING_DATA\n#define VNPU_TILING_DATA {}{}\n#endif\n",
                         key.empty() ? "1" : "TILING_KEY_VAR == " + key + "U",
                         own ? "" : "::vnpu_tiling::", type);
  }
  if (names.empty()) return "";
  return fmt::format("#include <register/tilingdata_base.h>\n{}namespace vnpu_tiling {{\n{}}}\n{}",
                     host.uses_library_structs ? "#include <kernel_tiling/kernel_tiling.h>\n" : "",
                     definitions, names);
}

}  // namespace vnpu::cc
