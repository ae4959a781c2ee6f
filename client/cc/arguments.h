// Sorts the arguments of `vnpu cc`, which may be g++'s, clang's or the vendor's.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "client/cc/process.h"
#include "common/isa/chip.h"

namespace vnpu::cc {

// In the order of the steps. Of several, the earliest holds.
enum class Goal : uint8_t { kPreprocess, kCheckSyntax, kAssembly, kObject, kArchive, kLink };

enum class Role : uint8_t {
  kOption,        // For every step.
  kDependencies,  // -MD and its kin.
  kLinker,        // An option that only the linker reads.
  kSource,        // C++ or Ascend C.
  kOtherInput,    // An object, a library, or a source in another language.
};

// The option that stops the compiler at `goal`, which is at most kObject.
const char* OptionFor(Goal goal);

struct Argument {
  Role role;
  Command words;  // An input's path is the last.
};

struct Invocation {
  Command WordsOf(std::initializer_list<Role> roles) const;
  // Whether an argument of any role starts with `prefix`.
  bool Has(std::string_view prefix) const;

  // The names of the macros that -D defines.
  std::vector<std::string> Macros() const;
  bool Defines(std::string_view macro) const;
  // Nothing unless -D defines it.
  std::optional<std::string> ValueOf(std::string_view macro) const;
  size_t Count(std::initializer_list<Role> roles) const;

  std::vector<Argument> arguments;
  Goal goal = Goal::kLink;
  std::string output;                 // Empty for the compiler's default.
  std::string compiler;               // Likewise.
  const Chip* chip = nullptr;         // Null unless one was named.
  std::optional<CoreKind> only_core;  // As by --cce-aicore-arch=dav-c220-vec.
  std::optional<bool> autosync;
  std::vector<std::string> tiling_headers;
  std::string launch_headers;  // The folder to write them in, or empty.
  bool help = false;
};

// Throws InvalidArgument for a value that one of our own options cannot take.
Invocation ReadArguments(const std::vector<std::string>& arguments);

}  // namespace vnpu::cc
