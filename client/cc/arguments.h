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

struct Argument {
  Role role;
  Command words;  // An input's path is the last.
};

struct Invocation {
  Command WordsOf(std::initializer_list<Role> roles) const;
  // Whether an argument of any role starts with `prefix`.
  bool Has(std::string_view prefix) const;

  std::vector<Argument> arguments;
  Goal goal = Goal::kLink;
  std::string output;          // Empty for the compiler's default.
  std::string compiler;        // Likewise.
  const Chip* chip = nullptr;  // Null unless one was named.
  std::optional<bool> autosync;
  bool help = false;
};

// Throws InvalidArgument for a value that one of our own options cannot take.
Invocation ReadArguments(const std::vector<std::string>& arguments);

}  // namespace vnpu::cc
