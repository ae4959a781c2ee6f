// How the model's enumerations are spelled in scripts, flags and messages.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/base/enum_set.h"
#include "common/base/text.h"
#include "vnpu/detail/finding_kind.h"
#include "vnpu/detail/instruction.h"
#include "vnpu/detail/vector_op.h"
#include "vnpu/types.h"

namespace vnpu {

template <typename T>
struct Named {
  T value;
  std::string_view name;
};

// Every value of T that has a name.
template <typename T>
std::span<const Named<T>> Names();

template <>
std::span<const Named<Pipe>> Names();
template <>
std::span<const Named<Event>> Names();
template <>
std::span<const Named<Memory>> Names();
template <>
std::span<const Named<DataType>> Names();
template <>
std::span<const Named<KernelType>> Names();
template <>
std::span<const Named<FindingKind>> Names();
template <>
std::span<const Named<VectorOp>> Names();
template <>
std::span<const Named<CubeOp>> Names();

// "?" for a value that the enumeration does not have.
template <typename T>
std::string_view Name(T value) {
  for (const Named<T>& entry : Names<T>()) {
    if (entry.value == value) return entry.name;
  }
  return "?";
}

// Takes any letter case.
template <typename T>
std::optional<T> Parse(std::string_view name) {
  for (const Named<T>& entry : Names<T>()) {
    if (EqualIgnoringCase(entry.name, name)) return entry.value;
  }
  return std::nullopt;
}

// "a, b, c", for messages that say what is allowed.
template <typename T>
std::string AllNames() {
  std::string list;
  for (const Named<T>& entry : Names<T>()) {
    list.append(list.empty() ? "" : ", ").append(entry.name);
  }
  return list;
}

// The same for the members of a set.
template <typename T>
std::string NamesIn(EnumSet<T> set) {
  std::string list;
  for (const Named<T>& entry : Names<T>()) {
    if (set.Has(entry.value)) list.append(list.empty() ? "" : ", ").append(entry.name);
  }
  return list;
}

// Whether the enumeration has this value.
bool IsEvent(Event event);
// Nothing if the hardware has no flag from `source` to `destination`.
std::optional<Event> EventBetween(Pipe source, Pipe destination);

}  // namespace vnpu
