#include "client/script/command_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "client/script/words.h"
#include "common/isa/table.h"
#include "vnpu/cube.h"
#include "vnpu/error.h"

namespace vnpu::script {
namespace {

// Reads the operands of one instruction. Each public method is one way of writing them.
class OperandReader {
 public:
  OperandReader(Command& command, Words& words, const Vocabulary& names)
      : command_(command), words_(words), names_(names) {}

  void None() {}

  void Flag() {
    command_.event = ParseEvent(words_.Take());
    command_.id = TakeInteger();
  }

  void OnePipe() { command_.pipe = ParsePipe(words_.Take()); }

  void PipeAndId() {
    OnePipe();
    command_.id = TakeInteger();
  }

  void Slot() {
    TakeMix();
    TakeView();
    if (words_.size() > 2 && NextIsBuffer()) TakeView();
    command_.index = TakeInteger();
    command_.id = TakeInteger();
  }

  void SyncAll() {
    TakeMix();
    if (words_.empty()) return;
    command_.kind = Kind::kSlot;
    command_.op = static_cast<uint8_t>(SlotOp::kSyncAll);
    TakeView();
    if (NextIsBuffer()) TakeView();
    if (!words_.empty()) command_.index = TakeInteger();
  }

  void CrossCoreSet() {
    command_.mode = TakeInteger();
    PipeAndId();
  }

  void CrossCoreWait() {
    command_.id = TakeInteger();
    command_.pipe = Pipe::S;
    if (!words_.empty() && !EqualIgnoringCase(words_.Peek(), "mode")) {
      RefuseOperator();
      OnePipe();
    }
    if (words_.TakeIf("mode")) command_.mode = TakeInteger();
  }

  void Copy() {
    TakeView();
    TakeView();
    constexpr Named<Atomic> kAtomics[] = {
        {Atomic::kAdd, "add"}, {Atomic::kMax, "max"}, {Atomic::kMin, "min"}};
    for (const auto& [atomic, name] : kAtomics) {
      if (!words_.TakeIf(name)) continue;
      command_.op = static_cast<uint8_t>(atomic);
      return;
    }
  }

  // Follows the `script` column of its row. What is in brackets there may be left out.
  void Computing() {
    const Row& row = *FindRow(Instruction::Of(command_.kind, command_.op));
    for (auto rest = SplitAt(row.script, ' ').after; rest;) {
      const auto [word, after] = SplitAt(*rest, ' ');
      rest = after;
      if (word == "NUMBER") {
        TakeNumber();
      } else if (!word.starts_with('[') || NextIsOperand()) {
        TakeView();
      }
    }
    if (command_.kind != Kind::kCube) return;
    command_.scalar = kScaleOfOne;
    while (!words_.empty()) TakeArgument(row.fields());
  }

  void ScalarRead() {
    TakeView();
    TakeUncached();
  }

  void ScalarWrite() {
    TakeView();
    TakeNumber();
    TakeUncached();
  }

  void CacheFlush() {
    if (!words_.TakeIf("all")) TakeView();
  }

  void Access() {
    OnePipe();
    while (!words_.empty()) {
      const bool write = words_.TakeIf("write");
      if (!write && !words_.TakeIf("read")) return;
      TakeView();
      command_.operands.back().access = write ? AccessOp::kWrite : AccessOp::kRead;
    }
  }

 private:
  // In `SetFlag MTE2_V i + 1`, the `+` is no operand.
  void RefuseOperator() const {
    if (words_.Peek().size() == 1 && words_.Peek().find_first_of("+-*/%") == 0) words_.End();
  }

  bool NextIsBuffer() const {
    std::string_view word = words_.Peek();
    return names_.buffers.contains(TakeName(word));
  }

  Expression TakeInteger() {
    RefuseOperator();
    return Expression::Parse(words_.Take(), names_.context);
  }

  void TakeView() { command_.operands.push_back(ParseView(words_.Take(), names_)); }

  bool NextIsOperand() const {
    return !words_.empty() && NextIsBuffer() && words_.Peek().find('=') == std::string_view::npos;
  }

  // An element of the last operand's type.
  void TakeNumber() {
    const std::string_view word = words_.Take();
    if (const std::optional<Number> number = ParseNumber(word)) {
      command_.scalar = number->ToBits(names_.tensors[command_.operands.back().buffer].type);
    } else {
      command_.scalar = Expression::Parse(word, names_.context);
    }
  }

  // `name=value`, with or without spaces round the sign.
  void TakeArgument(std::span<const Field> fields) {
    RefuseOperator();
    std::string word(words_.Take());
    if (!words_.empty() && words_.Peek().starts_with('=')) word += words_.Take();
    if (word.ends_with('=')) word += words_.Take();
    const auto [name, value] = SplitAt(word, '=');
    const auto field = std::ranges::find_if(
        fields, [name = name](const Field& each) { return EqualIgnoringCase(each.name, name); });
    if (field == fields.end()) {
      std::vector<std::string_view> known;
      for (const Field& each : fields) known.push_back(each.name);
      RefuseUnknown("argument", name, known);
    }
    if (!value) throw InvalidArgument(fmt::format("{0} needs a value, as in {0}=1", field->name));
    command_.arguments.push_back({field->name, Expression::Parse(*value, names_.context)});
  }

  void TakeMix() {
    if (words_.TakeLastIf("mix")) command_.flags |= kMix;
  }

  void TakeUncached() {
    if (words_.TakeIf("uncached")) command_.flags |= kUncached;
  }

  Command& command_;
  Words& words_;
  const Vocabulary& names_;
};

struct Form {
  using Reader = void (OperandReader::*)();

  template <typename Op>
  constexpr Form(std::string_view name, Kind kind, Op op, Reader read, std::string_view operands)
      : name(name), kind(kind), op(static_cast<uint8_t>(op)), read(read), operands(operands) {}

  std::string_view name;
  Kind kind;
  uint8_t op;
  Reader read;
  std::string_view operands;
};

using R = OperandReader;
using enum Kind;

constexpr std::string_view kSlotOperands = "WORKSPACE [UB_WORKSPACE] BLOCK_IDX EVENT_ID [mix]";

// Those whose rows do not say how a script writes them.
constexpr Form kOwnForms[] = {
    {"SetFlag", kFlag, SyncOp::kSet, &R::Flag, "EVENT ID"},
    {"WaitFlag", kFlag, SyncOp::kWait, &R::Flag, "EVENT ID"},
    {"PipeBarrier", kBarrier, BarrierOp::kPipe, &R::OnePipe, "PIPE"},
    {"DataSyncBarrier", kBarrier, BarrierOp::kScalarFence, &R::None, ""},
    {"IBSet", kSlot, SlotOp::kIBSet, &R::Slot, kSlotOperands},
    {"IBWait", kSlot, SlotOp::kIBWait, &R::Slot, kSlotOperands},
    {"SyncAll", kCounter, CounterOp::kSyncAll, &R::SyncAll,
     "[WORKSPACE [UB_WORKSPACE] [USED_CORES]] [mix]"},
    {"CrossCoreSetFlag", kCounter, CounterOp::kSet, &R::CrossCoreSet, "MODE PIPE ID"},
    {"CrossCoreWaitFlag", kCounter, CounterOp::kWait, &R::CrossCoreWait, "ID [PIPE] [mode MODE]"},
    {"Lock", kMutex, SyncOp::kWait, &R::PipeAndId, "PIPE ID"},
    {"Unlock", kMutex, SyncOp::kSet, &R::PipeAndId, "PIPE ID"},
    {"DataCopy", kCopy, Atomic::kNone, &R::Copy, "DESTINATION SOURCE [add|max|min]"},
    {"GetValue", kScalar, AccessOp::kRead, &R::ScalarRead, "ELEMENT [uncached]"},
    {"SetValue", kScalar, AccessOp::kWrite, &R::ScalarWrite, "ELEMENT NUMBER [uncached]"},
    {"Dcci", kCacheFlush, 0, &R::CacheFlush, "ELEMENT|all"},
    {"Access", kAccess, AccessOp::kRead, &R::Access, "PIPE [read OPERAND]... [write OPERAND]..."},
};

const std::vector<Form>& Forms() {
  static const std::vector<Form> forms = [] {
    std::vector<Form> all(std::begin(kOwnForms), std::end(kOwnForms));
    for (const Row& row : Rows()) {
      if (row.script.empty()) continue;
      const auto [name, operands] = SplitAt(row.script, ' ');
      all.emplace_back(name, row.kind, row.op, &R::Computing, operands.value_or(""));
    }
    return all;
  }();
  return forms;
}

const Form* FindForm(std::string_view name) {
  const auto form = std::ranges::find_if(
      Forms(), [name](const Form& each) { return EqualIgnoringCase(each.name, name); });
  return form == Forms().end() ? nullptr : &*form;
}

// Turns the `<A, B>(C, D)` of a C++ call into `A, B C, D`.
std::string WithoutCallSyntax(std::string_view operands) {
  std::string leading;
  if (const size_t end = operands.find('>'); operands.starts_with('<') && end != operands.npos) {
    leading = std::string(operands.substr(1, end - 1)) + " ";
    operands = Trim(operands.substr(end + 1));
  }
  if (operands.starts_with('(')) {
    const Halves inside = SplitAt(operands.substr(1), ')');
    if (inside.after && inside.after->empty()) operands = inside.before;
  }
  return leading.append(operands);
}

template <typename T>
std::optional<Number> ParseAs(std::string_view text) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::vector<std::string_view> InstructionNames() {
  std::vector<std::string_view> names;
  for (const Form& form : Forms()) names.push_back(form.name);
  return names;
}

bool IsInstruction(std::string_view name) { return FindForm(name) != nullptr; }

Command ParseCommand(std::string_view name, std::string_view operands, const Vocabulary& names) {
  const Form& form = *FindForm(name);
  Command command{.kind = form.kind, .op = form.op};
  const std::string text = WithoutCallSyntax(operands);
  Words words(text, fmt::format("{} {}", form.name, form.operands));
  OperandReader reader(command, words, names);
  (reader.*form.read)();
  words.End();
  // What is wrong for every client and every turn of a loop is refused before anything runs.
  if (command.is_constant()) {
    Frame frame;
    Assemble(command, names.tensors, frame);
  }
  return command;
}

View ParseView(std::string_view text, const Vocabulary& names) {
  const size_t bracket = text.find('[');
  const std::string_view name = Trim(text.substr(0, bracket));
  const auto found = names.buffers.find(name);
  if (found == names.buffers.end()) {
    std::vector<std::string_view> known;
    known.reserve(names.buffers.size());
    for (const auto& [each, number] : names.buffers) known.push_back(each);
    RefuseUnknown("buffer", name, known);
  }
  View view{.buffer = found->second, .to = Expression(names.tensors[found->second].size)};
  if (bracket == std::string_view::npos) return view;

  if (!text.ends_with(']')) throw InvalidArgument(fmt::format("{} must end in ']'", Quoted(text)));
  const auto [from, to] = SplitAt(text.substr(bracket + 1, text.size() - bracket - 2), ':');
  view.single = !to;
  if (view.single || !from.empty()) view.from = Expression::Parse(from, names.context);
  if (to && !to->empty()) view.to = Expression::Parse(*to, names.context);
  return view;
}

std::optional<Number> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const auto number = ParseAs<int64_t>(text)) return number;
  if (const auto number = ParseAs<uint64_t>(text)) return number;
  if (const auto number = ParseAs<double>(text)) return number;
  const bool suffixed = text.ends_with('f') || text.ends_with('F');
  return suffixed ? ParseAs<double>(text.substr(0, text.size() - 1)) : std::nullopt;
}

}  // namespace vnpu::script
