#include "client/cc/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "common/isa/chip.h"
#include "common/isa/names.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

// g++'s options whose value may be the next argument, and so is not an input.
constexpr std::string_view kTakeValue[] = {"-o",        "-I",          "-D",
                                           "-U",        "-L",          "-B",
                                           "-T",        "-u",          "-z",
                                           "-e",        "-MF",         "-MT",
                                           "-MQ",       "-include",    "-imacros",
                                           "-isystem",  "-iquote",     "-idirafter",
                                           "-isysroot", "-iprefix",    "--sysroot",
                                           "--param",   "-Xlinker",    "-dumpbase",
                                           "-dumpdir",  "-Xassembler", "-Xpreprocessor"};

// The vendor's libraries, whose place our one library takes.
constexpr std::string_view kVendorLibraries[] = {
    "ascendcl", "acl_rt",     "runtime",      "ascendc_runtime", "tiling_api", "register",
    "platform", "ascendalog", "unified_dlog", "c_sec",           "graph_base", "graph"};

// The vendor's options for matters that do not arise here: relocatable device code, its own
// checker and simulators, and UB that its compiler keeps.
constexpr std::string_view kMootOptions[] = {"-dc",
                                             "--sanitizer",
                                             "--run-mode=npu",
                                             "--run-mode=sim",
                                             "--cce-disable-asc-reserved-ubuf",
                                             "--cce-disable-vf-stack-reserved-ubuf"};

template <typename Range>
bool Contains(const Range& range, std::string_view value) {
  return std::ranges::find(range, value) != std::ranges::end(range);
}

const Chip& ChipFor(std::string_view architecture) {
  std::string known;
  // The first chip that fits is taken, and the default one comes before its siblings.
  std::vector<const Chip*> chips = {&FindChip("")};
  for (const Chip& chip : Chips()) chips.push_back(&chip);
  for (const Chip* chip : chips) {
    const std::string name = fmt::format("dav-{}", chip->architecture);
    if (EqualIgnoringCase(architecture, name) || EqualIgnoringCase(architecture, chip->name)) {
      return *chip;
    }
    if (known.find(name) == std::string::npos) known += name + ", ";
  }
  throw InvalidArgument(fmt::format("--npu-arch: '{}' is unknown; it takes {}or a chip such as a3",
                                    architecture, known));
}

bool ReadSwitch(std::string_view value) {
  if (value == "on" || value == "true") return true;
  if (value == "off" || value == "false") return false;
  throw InvalidArgument(fmt::format("--cce-auto-sync: '{}' is neither on nor off", value));
}

class Reader {
 public:
  explicit Reader(const std::vector<std::string>& arguments) : arguments_(arguments) {}

  Invocation Run() {
    while (next_ < arguments_.size()) Read(arguments_[next_++]);
    if (chip_ != nullptr) {
      Pass(fmt::format("-D__NPU_ARCH__={}", chip_->architecture));
      Pass(fmt::format("-D__VNPU_CHIP__=\"{}\"", chip_->name));
    }
    if (autosync_) Pass(fmt::format("-D__VNPU_AUTOSYNC__={}", *autosync_));
    return result_;
  }

 private:
  void Pass(std::string_view argument) { result_.arguments.emplace_back(argument); }

  // The value of `option`, given after `joint` or as the next argument; nothing for another option.
  std::optional<std::string_view> ValueOf(std::string_view argument, std::string_view option,
                                          std::string_view joint) {
    if (argument == option) {
      if (next_ == arguments_.size())
        throw InvalidArgument(fmt::format("{} needs a value", option));
      return arguments_[next_++];
    }
    if (!argument.starts_with(option) || !argument.substr(option.size()).starts_with(joint)) {
      return std::nullopt;
    }
    return argument.substr(option.size() + joint.size());
  }

  void Read(std::string_view argument) {
    if (const auto architecture = ValueOf(argument, "--npu-arch", "=")) {
      chip_ = &ChipFor(*architecture);
    } else if (const auto compiler = ValueOf(argument, "--compiler", "=")) {
      result_.compiler = *compiler;
    } else if (argument == "--cce-auto-sync") {
      autosync_ = true;
    } else if (const auto setting = ValueOf(argument, "--cce-auto-sync", "=")) {
      autosync_ = ReadSwitch(*setting);
    } else if (const auto language = ValueOf(argument, "-x", "")) {
      wanted_language_ = *language == "asc" || *language == "cce" ? "c++" : *language;
    } else if (const auto library = ValueOf(argument, "-l", "")) {
      if (!Contains(kVendorLibraries, *library)) Pass(fmt::format("-l{}", *library));
    } else if (argument == "--help" || argument == "-h") {
      result_.help = true;
    } else if (argument.starts_with('-') && argument != "-") {
      if (!Contains(kMootOptions, argument)) ReadOption(argument);
    } else {
      ReadInput(argument);
    }
  }

  void ReadOption(std::string_view option) {
    if (option == "-E" || option == "-M" || option == "-MM") result_.preprocess_only = true;
    if (option == "-c" || option == "-S" || result_.preprocess_only) result_.links = false;
    Pass(option);
    if (Contains(kTakeValue, option)) Pass(*ValueOf(option, option, ""));
  }

  void ReadInput(std::string_view file) {
    const bool ascend = file.ends_with(".asc") || file.ends_with(".cce");
    const std::string language = ascend && wanted_language_ == "none" ? "c++" : wanted_language_;
    if (language != given_language_) Pass("-x" + language);
    given_language_ = language;
    Pass(file);
    result_.inputs.emplace_back(file);
  }

  const std::vector<std::string>& arguments_;
  size_t next_ = 0;
  Invocation result_;
  const Chip* chip_ = nullptr;
  std::optional<bool> autosync_;
  std::string wanted_language_ = "none";  // By the user's -x.
  std::string given_language_ = "none";   // By ours.
};

}  // namespace

Invocation ReadArguments(const std::vector<std::string>& arguments) {
  return Reader(arguments).Run();
}

}  // namespace vnpu::cc
