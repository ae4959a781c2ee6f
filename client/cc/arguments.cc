#include "client/cc/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <filesystem>
#include <string_view>
#include <utility>

#include "client/cc/architectures.h"
#include "common/base/file.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

// Options whose value may be the next argument, and so is not an input.
constexpr std::string_view kTakeValue[] = {
    "-I",        "-D",         "-U",          "-L",
    "-B",        "-T",         "-u",          "-z",
    "-e",        "-MF",        "-MT",         "-MQ",
    "-include",  "-imacros",   "-isystem",    "-iquote",
    "-isysroot", "-idirafter", "-iprefix",    "--param",
    "--sysroot", "-Xlinker",   "-dumpbase",   "-dumpdir",
    "-Xclang",   "-target",    "-Xassembler", "-Xpreprocessor"};

constexpr std::string_view kLinkerPrefixes[] = {"-L", "-Wl,", "-Xlinker", "-shared", "--shared"};

constexpr std::string_view kSourceExtensions[] = {".asc", ".cce", ".cpp", ".cc",  ".cxx",
                                                  ".c++", ".cp",  ".C",   ".CPP", ".c"};

// Our one library takes the place of all of these.
constexpr std::string_view kVendorLibraries[] = {VNPU_VENDOR_LIBRARIES};

// The vendor's options for matters that do not arise here, such as its own checker, its simulators
// and the tuning of its code generator.
constexpr std::string_view kMootPrefixes[] = {"--cce-", "--sanitizer", "--run-mode=", "-Xhost-",
                                              "-Xaicore-"};

using GoalOption = std::pair<const char*, Goal>;
constexpr GoalOption kGoals[] = {
    {"-E", Goal::kPreprocess},  {"-M", Goal::kPreprocess},
    {"-MM", Goal::kPreprocess}, {"-fsyntax-only", Goal::kCheckSyntax},
    {"-S", Goal::kAssembly},    {"-c", Goal::kObject},
    {"-lib", Goal::kArchive},   {"--cce-build-static-lib", Goal::kArchive}};

template <typename Range>
bool Contains(const Range& range, std::string_view value) {
  return std::ranges::find(range, value) != std::ranges::end(range);
}

template <typename Range>
bool StartsWithAny(std::string_view text, const Range& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool ReadSwitch(std::string_view value) {
  if (value == "on" || value == "true") return true;
  if (value == "off" || value == "false") return false;
  throw InvalidArgument(fmt::format("--cce-auto-sync: '{}' is neither on nor off", value));
}

// Replaces each @FILE by the words in FILE.
Command WithResponseFiles(Command words) {
  constexpr int kMostFiles = 1000;
  const boost::escaped_list_separator<char> quoting("\\", " \t\r\n", "\"'");
  int files = 0;
  for (size_t i = 0; i < words.size();) {
    if (!words[i].starts_with('@')) {
      ++i;
      continue;
    }
    if (++files > kMostFiles) throw InvalidArgument(fmt::format("{} includes itself", words[i]));
    const std::string text = ReadFile(words[i].substr(1));
    auto place = words.erase(words.begin() + static_cast<ptrdiff_t>(i));
    for (const std::string& word : boost::tokenizer(text, quoting)) {
      if (!word.empty()) place = words.insert(place, word) + 1;
    }
  }
  return words;
}

class Reader {
 public:
  explicit Reader(Command words) : words_(WithResponseFiles(std::move(words))) {}

  Invocation Run() {
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      if (!word.starts_with('-') || word == "-") {
        ReadInput(word);
      } else if (!ReadOwnOption(word) && !ReadGoal(word) && !IsMoot(word)) {
        ReadCompilerOption(word);
      }
    }
    if (result_.chip == nullptr ||
        (model_ != nullptr && model_->architecture == result_.chip->architecture)) {
      result_.chip = model_;
    }
    if (relocatable_ && result_.output.ends_with(".o")) ReadGoal("-c");
    return result_;
  }

 private:
  void Add(Role role, Command words) { result_.arguments.push_back({role, std::move(words)}); }

  // The value of `option`, given after `joint` or as the next argument; nothing for another option.
  std::optional<std::string> ValueOf(std::string_view word, std::string_view option,
                                     std::string_view joint) {
    if (word == option) {
      if (next_ == words_.size()) throw InvalidArgument(fmt::format("{} needs a value", option));
      return words_[next_++];
    }
    if (!word.starts_with(option) || !word.substr(option.size()).starts_with(joint)) {
      return std::nullopt;
    }
    return std::string(word.substr(option.size() + joint.size()));
  }

  bool ReadOwnOption(std::string_view word) {
    if (const auto architecture = ValueOf(word, "--npu-arch", "=")) {
      result_.chip = &ChipFor("--npu-arch", *architecture);
    } else if (const auto core = ValueOf(word, "--cce-aicore-arch", "=")) {
      result_.chip = &ChipFor("--cce-aicore-arch", *core);
      if (core->ends_with("-vec")) result_.only_core = CoreKind::kAiv;
      if (core->ends_with("-cube")) result_.only_core = CoreKind::kAic;
    } else if (const auto header = ValueOf(word, "--tiling-header", "=")) {
      result_.tiling_headers.push_back(*header);
    } else if (const auto folder = ValueOf(word, "--launch-headers", "=")) {
      result_.launch_headers = *folder;
    } else if (const auto model = ValueOf(word, "--npu-soc", "=")) {
      model_ = &ChipFor("--npu-soc", *model);
    } else if (const auto compiler = ValueOf(word, "--compiler", "=")) {
      result_.compiler = *compiler;
    } else if (word == "--cce-auto-sync") {
      result_.autosync = true;
    } else if (const auto setting = ValueOf(word, "--cce-auto-sync", "=")) {
      result_.autosync = ReadSwitch(*setting);
    } else if (word == "--run-mode=cpu") {
      Add(Role::kOption, {"-DASCENDC_CPU_DEBUG"});
    } else if (word == "-dc") {
      relocatable_ = true;
    } else if (word == "--enable-simt") {
      throw InvalidArgument("--enable-simt: SIMT kernels are not implemented");
    } else if (word == "--help" || word == "-help" || word == "-h") {
      result_.help = true;
    } else {
      return false;
    }
    return true;
  }

  bool ReadGoal(std::string_view word) {
    const auto* found = std::ranges::find(kGoals, word, &GoalOption::first);
    if (found == std::end(kGoals)) return false;
    result_.goal = std::min(result_.goal, found->second);
    if (word.starts_with("-M")) Add(Role::kDependencies, {std::string(word)});
    return true;
  }

  bool IsMoot(std::string_view word) {
    return StartsWithAny(word, kMootPrefixes) || ValueOf(word, "-mllvm", "=") ||
           ValueOf(word, "--dependent-libraries", "=");
  }

  void ReadCompilerOption(const std::string& word) {
    if (const auto output = ValueOf(word, "-o", "")) {
      result_.output = *output;
    } else if (const auto language = ValueOf(word, "-x", "")) {
      if (*language == "aicpu") throw InvalidArgument("AI CPU kernels are not implemented");
      language_ = *language == "asc" || *language == "cce" ? "c++" : *language;
    } else if (const auto library = ValueOf(word, "-l", "")) {
      if (!Contains(kVendorLibraries, *library)) Add(Role::kLinker, {"-l" + *library});
    } else {
      Command words = {word};
      if (Contains(kTakeValue, word)) words.push_back(*ValueOf(word, word, ""));
      const Role other = StartsWithAny(word, kLinkerPrefixes) ? Role::kLinker : Role::kOption;
      Add(word.starts_with("-M") ? Role::kDependencies : other, std::move(words));
    }
  }

  void ReadInput(const std::string& file) {
    const std::string extension = std::filesystem::path(file).extension();
    if (language_ == "c++" || (language_ == "none" && Contains(kSourceExtensions, extension))) {
      Add(Role::kSource, {"-xc++", file});
    } else {
      Add(Role::kOtherInput, {"-x" + language_, file});
    }
  }

  Command words_;
  size_t next_ = 0;
  Invocation result_;
  const Chip* model_ = nullptr;  // By --npu-soc, which --npu-arch overrules.
  bool relocatable_ = false;
  std::string language_ = "none";
};

// The name and the value of a -D.
std::optional<std::pair<std::string, std::string>> DefinitionIn(const Command& words) {
  if (!words[0].starts_with("-D")) return std::nullopt;
  const std::string text = words.size() > 1 ? words[1] : words[0].substr(2);
  const size_t equals = text.find('=');
  if (equals == std::string::npos) return std::pair(text, "1");
  return std::pair(text.substr(0, equals), text.substr(equals + 1));
}

}  // namespace

const char* OptionFor(Goal goal) {
  return std::ranges::find(kGoals, goal, &GoalOption::second)->first;
}

std::vector<std::string> Invocation::Macros() const {
  std::vector<std::string> names;
  for (const auto& [role, words] : arguments) {
    if (const auto definition = DefinitionIn(words)) names.push_back(definition->first);
  }
  return names;
}

bool Invocation::Defines(std::string_view macro) const { return Contains(Macros(), macro); }

std::optional<std::string> Invocation::ValueOf(std::string_view macro) const {
  std::optional<std::string> value;
  for (const auto& [role, words] : arguments) {
    const auto definition = DefinitionIn(words);
    if (definition && definition->first == macro) value = definition->second;
  }
  return value;
}

size_t Invocation::Count(std::initializer_list<Role> roles) const {
  return std::ranges::count_if(arguments, [&](const Argument& argument) {
    return std::ranges::find(roles, argument.role) != roles.end();
  });
}

Command Invocation::WordsOf(std::initializer_list<Role> roles) const {
  Command words;
  for (const Argument& argument : arguments) {
    if (std::ranges::find(roles, argument.role) != roles.end()) words += argument.words;
  }
  return words;
}

bool Invocation::Has(std::string_view prefix) const {
  return std::ranges::any_of(
      arguments, [&](const Argument& argument) { return argument.words[0].starts_with(prefix); });
}

Invocation ReadArguments(const std::vector<std::string>& arguments) {
  return Reader(arguments).Run();
}

}  // namespace vnpu::cc
