// A client's finding that does not stop the launch, and how a Fault instruction carries it.
#pragma once

#include <string>

#include "common/isa/views.h"
#include "vnpu/detail/finding_kind.h"
#include "vnpu/detail/instruction.h"

namespace vnpu {

struct Warning {
  FindingKind kind;
  std::string message;  // One line.
  std::string fix;
  // A core sees only its own work, so the server is the one to tell that a launch did nothing.
  bool void_if_gm_is_written = false;
};

constexpr bool OnlyWarns(FindingKind kind) {
  return kind == FindingKind::kStaleState || kind == FindingKind::kUnchecked;
}

// A bad argument that the call can go on from travels the same way, but is an error.
constexpr bool GoesOn(const Instruction& fault) {
  const auto kind = static_cast<FindingKind>(fault.op);
  return OnlyWarns(kind) || (kind == FindingKind::kBadArgument && fault.Has(kGoesOn));
}

inline Instruction FaultFor(const Warning& warning) {
  Instruction fault = Instruction::Of(Kind::kFault, warning.kind);
  fault.count = warning.void_if_gm_is_written ? 1 : 0;
  fault.flags = OnlyWarns(warning.kind) ? 0 : kGoesOn;
  return fault;
}

inline std::string NoteFor(const Warning& warning) { return warning.message + "\n" + warning.fix; }

inline Warning WarningOf(const Instruction& fault, const std::string& note) {
  const size_t end = note.find('\n');
  return {static_cast<FindingKind>(fault.op), note.substr(0, end),
          end == std::string::npos ? "" : note.substr(end + 1), fault.count != 0};
}

}  // namespace vnpu
