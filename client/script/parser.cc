#include "client/script/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "client/script/command_parser.h"
#include "client/script/digest.h"
#include "client/script/lines.h"
#include "client/script/section_builder.h"
#include "client/script/words.h"
#include "common/base/text.h"
#include "common/isa/chip.h"

namespace vnpu::script {
namespace {

// Far above any server's limits; they only keep the client's own arithmetic and tables small.
constexpr int64_t kMostBlocks = 1 << 20;
constexpr int64_t kMostElements = int64_t{1} << 48;
constexpr size_t kLongestQuotedLine = 200;

// Places the buffers of one local memory in order, around those that chose their address.
class Placer {
 public:
  void Reserve(int64_t address, int64_t bytes) { reserved_.emplace(address, address + bytes); }

  int64_t Place(int64_t bytes, int64_t alignment) {
    const auto aligned = [&] { return (next_ + alignment - 1) / alignment * alignment; };
    while (!reserved_.empty() && reserved_.begin()->first < aligned() + bytes) {
      next_ = std::max(next_, reserved_.begin()->second);
      reserved_.erase(reserved_.begin());
    }
    const int64_t address = aligned();
    if (address > kMostElements) throw InvalidArgument("the buffers are beyond any memory");
    next_ = address + bytes;
    return address;
  }

 private:
  int64_t next_ = 0;
  std::multimap<int64_t, int64_t> reserved_;
};

class Parser {
 public:
  Parser(std::string_view file, const ScriptLimits& limits) : limits_(limits) {
    script_.file = Printable(file);
  }

  Script Parse(std::string_view bytes) {
    if (std::ssize(bytes) > limits_.bytes) {
      Refuse(1, fmt::format("the script is over {} bytes (--max-script-size)", limits_.bytes));
    }
    const std::string decoded = DecodeText(bytes);
    Digest digest;
    for (std::string_view text = decoded; !text.empty();) {
      const std::string_view line = Trim(TakeLine(text));
      line_ = {line_.number + 1, Printable(line, kLongestQuotedLine)};
      digest.Add(line);
      ParseLine(line);
    }
    EndSection();
    if (script_.steps.empty()) Refuse(std::max(line_.number, 1U), "the script has no launch");
    if (unused_autosync_) Refuse(*unused_autosync_, "autosync must come before its launch");
    script_.digest = digest.value();
    return std::move(script_);
  }

 private:
  using Handler = void (Parser::*)(std::string_view rest);

  [[noreturn]] void Refuse(uint32_t line, const std::string& cause) const {
    throw ScriptError(script_.file, line, cause);
  }

  void ParseLine(std::string_view line) {
    const std::string code = CodeOf(line);
    try {
      for (const std::string_view statement : StatementsOf(code)) ParseStatement(statement);
    } catch (const InvalidArgument& error) {
      Refuse(line_.number, error.what());
    }
  }

  void ParseStatement(std::string_view text) {
    static constexpr Named<Handler> kKeywords[] = {
        {&Parser::SetChip, "chip"},
        {&Parser::SetCores, "cores"},
        {&Parser::SetAutosync, "autosync"},
        {&Parser::Declare<Memory::GM>, "gm"},
        {&Parser::Declare<Memory::UB>, "ub"},
        {&Parser::Declare<Memory::L1>, "l1"},
        {&Parser::Declare<Memory::L0A>, "l0a"},
        {&Parser::Declare<Memory::L0B>, "l0b"},
        {&Parser::Declare<Memory::L0C>, "l0c"},
        {&Parser::Declare<Memory::BT>, "bt"},
        {&Parser::Declare<Memory::FB>, "fb"},
        {&Parser::StartLaunch, "launch"},
        {&Parser::StartSection<CoreKind::kDefault>, "core"},
        {&Parser::StartSection<CoreKind::kAiv>, "aiv"},
        {&Parser::StartSection<CoreKind::kAic>, "aic"},
        {&Parser::Expect, "expect"},
        {&Parser::Control<&SectionBuilder::For>, "for"},
        {&Parser::Control<&SectionBuilder::If>, "if"},
        {&Parser::Control<&SectionBuilder::Else>, "else"}};

    if (text == "{") return CurrentSection().OpenBrace();
    if (text == "}") return CurrentSection().CloseBrace(line_);
    TakePrefix(text, "AscendC::");
    const std::string_view word = TakeName(text);
    if (IsInstruction(word)) {
      SectionBuilder& section = CurrentSection();
      return section.Add(line_, ParseCommand(word, Trim(text), NamesWith(section.context())));
    }
    for (const auto& [handler, keyword] : kKeywords) {
      if (EqualIgnoringCase(keyword, word)) return (this->*handler)(Trim(text));
    }
    if (word.empty()) throw InvalidArgument(fmt::format("cannot read {}", Quoted(text)));
    std::vector<std::string_view> known = InstructionNames();
    for (const auto& keyword : kKeywords) known.push_back(keyword.name);
    RefuseUnknown("word", word, known);
  }

  void SetChip(std::string_view text) {
    if (script_.chip) throw InvalidArgument("the chip is set twice");
    // No guess at a near name: the 910B is an a2, and quite unlike the 910.
    script_.chip = FindChip(Printable(OnlyWord(text, "chip NAME"), 64)).name;
  }

  void SetCores(std::string_view text) {
    if (script_.cores) throw InvalidArgument("the number of cores is set twice");
    script_.cores = Constant(OnlyWord(text, "cores N"), "the number of cores", 1, kMostBlocks);
  }

  void SetAutosync(std::string_view text) {
    const std::string_view word = OnlyWord(text, "autosync on|off");
    autosync_ = EqualIgnoringCase(word, "on");
    if (!*autosync_ && !EqualIgnoringCase(word, "off")) RefuseUnknown("word", word, {"on", "off"});
    if (LaunchStep* launch = CurrentLaunch(); launch != nullptr && !section_) {
      launch->autosync = autosync_;
    } else {
      unused_autosync_ = line_.number;
    }
  }

  template <Memory kMemory>
  void Declare(std::string_view text) {
    DeclareIn(kMemory, text);
  }

  void DeclareIn(Memory memory, std::string_view text) {
    const auto [placed, contents] = SplitAt(text, '=');
    const auto [declared, address] = SplitAt(placed, '@');
    const bool local = memory != Memory::GM;
    if (local && contents) throw InvalidArgument("only gm can be filled; use Duplicate");
    if (!local && address) throw InvalidArgument("only a local buffer can choose its address");
    Words words(declared, fmt::format("{} NAME TYPE[SIZE] {}", Name(memory),
                                      local ? "[@ ADDRESS]" : "[= NUMBER|iota|uninit]"));
    Buffer buffer{.name = std::string(words.Take()), .line = line_.number};
    Tensor tensor = ParseShape(memory, words.Take());
    words.End();
    AddName(buffer.name);

    if (contents) SetContents(*contents, tensor.type, buffer);
    if (address) {
      tensor.offset = Constant(*address, "the address", 0, kMostElements);
      placers_[memory].Reserve(tensor.offset, tensor.bytes());
    } else if (local) {
      tensor.offset = placers_[memory].Place(tensor.bytes(), AlignmentOf(memory));
    }
    tensor.limit = tensor.offset + tensor.bytes();
    script_.buffers.push_back(std::move(buffer));
    script_.tensors.push_back(tensor);
  }

  Tensor ParseShape(Memory memory, std::string_view text) const {
    const size_t bracket = text.find('[');
    if (bracket == std::string_view::npos || !text.ends_with(']')) {
      throw InvalidArgument(fmt::format("{} is not TYPE[SIZE], as in half[256]", Quoted(text)));
    }
    const std::string_view size = text.substr(bracket + 1, text.size() - bracket - 2);
    return {.memory = memory,
            .type = ParseType(Trim(text.substr(0, bracket))),
            .size = Constant(size, "the size", 1, kMostElements)};
  }

  void AddName(const std::string& name) {
    CheckName(name, "buffer");
    if (EqualIgnoringCase(name, "all") || EqualIgnoringCase(name, "mix")) {
      throw InvalidArgument(fmt::format("{} is a keyword; pick another name", Quoted(name)));
    }
    const auto [entry, is_new] = buffer_numbers_.emplace(name, script_.buffers.size());
    if (is_new) return;
    throw InvalidArgument(fmt::format("{} is declared at line {} already", Quoted(name),
                                      script_.buffers[entry->second].line));
  }

  void SetContents(std::string_view text, DataType type, Buffer& buffer) const {
    if (EqualIgnoringCase(text, "iota")) {
      buffer.contents = Buffer::Contents::kIota;
    } else if (EqualIgnoringCase(text, "uninit")) {
      buffer.contents = Buffer::Contents::kUninitialized;
    } else {
      std::string_view rest = text;
      if (!ParseNumber(text) && TakeName(rest).find_first_not_of("0123456789") == 0) {
        RefuseUnknown("contents", text, {"iota", "uninit"});
      }
      buffer.contents = Buffer::Contents::kValue;
      buffer.value = ElementValue(text, type);
    }
  }

  void StartLaunch(std::string_view text) {
    EndSection();
    Words words(WithoutColon(text), "launch BLOCKS [aiv|aic|mix1:1|mix1:2]");
    LaunchStep launch{.line = line_.number, .autosync = autosync_};
    launch.blocks = Constant(words.Take(), "the number of blocks", 1, kMostBlocks);
    if (!words.empty()) launch.kernel = ParseNamed<KernelType>("kernel type", words.Take());
    words.End();
    latest_blocks_ = launch.blocks;
    unused_autosync_.reset();
    script_.steps.emplace_back(std::move(launch));
  }

  template <CoreKind kKind>
  void StartSection(std::string_view text) {
    StartSectionOf(kKind, text);
  }

  void StartSectionOf(CoreKind kind, std::string_view text) {
    EndSection();
    if (CurrentLaunch() == nullptr) {
      throw InvalidArgument("a section must follow a launch, or another section of one");
    }
    Words words(WithoutColon(text), "core|aiv|aic all|N[,N...] [pipe PIPE]:");
    Section header{.line = line_.number, .kind = kind};
    if (!words.TakeIf("all")) {
      do {
        header.cores.push_back(Constant(words.Take(), "a core's index", 0, 2 * kMostBlocks));
      } while (!words.empty() && !EqualIgnoringCase(words.Peek(), "pipe"));
    }
    if (words.TakeIf("pipe")) header.pipe = ParsePipe(words.Take());
    if (header.pipe == Pipe::ALL) throw InvalidArgument("a pipe client has one pipe, not ALL");
    words.End();
    section_.emplace(std::move(header), limits_.nesting);
  }

  template <void (SectionBuilder::*kMethod)(const Line&, std::string_view)>
  void Control(std::string_view text) {
    (CurrentSection().*kMethod)(line_, text);
  }

  void EndSection() {
    if (!section_) return;
    if (const auto line = section_->open_block()) Refuse(*line, "this block has no closing '}'");
    CurrentLaunch()->sections.push_back(section_->Finish());
    section_.reset();
  }

  void Expect(std::string_view text) {
    EndSection();
    auto [operand, value] = SplitAt(text, '=');
    if (!value) throw InvalidArgument("write: expect OPERAND = NUMBER");
    TakePrefix(*value, "=");
    const View view = ParseView(operand, NamesWith(HostContext()));
    Frame frame = HostFrame();
    const Tensor range = Resolve(view, script_.tensors, frame);
    if (range.memory != Memory::GM) throw InvalidArgument("only gm outlives a launch");
    if (range.size == 0) throw InvalidArgument(fmt::format("{} is empty", Quoted(operand)));
    if (range.offset < 0 || range.offset + range.bytes() > range.limit) {
      throw InvalidArgument(fmt::format("{} is outside its buffer of {} elements", Quoted(operand),
                                        script_.tensors[view.buffer].size));
    }
    const int64_t first = range.offset / SizeOf(range.type);
    script_.steps.emplace_back(
        ExpectStep{line_,
                   {view.buffer, Expression(first), Expression(first + range.size)},
                   ElementValue(Trim(*value), range.type)});
  }

  LaunchStep* CurrentLaunch() {
    return script_.steps.empty() ? nullptr : std::get_if<LaunchStep>(&script_.steps.back());
  }

  SectionBuilder& CurrentSection() {
    if (!section_) throw InvalidArgument("this belongs in a section, such as 'core 0:'");
    return *section_;
  }

  Vocabulary NamesWith(const Context& context) const {
    return {buffer_numbers_, script_.tensors, context};
  }

  // Outside sections the only variable is the `blocks` of the launch above.
  Context HostContext() const {
    static const std::string kBlocks = "blocks";
    return {{&kBlocks, latest_blocks_ > 0 ? 1U : 0U}, limits_.nesting};
  }
  Frame HostFrame() const { return {.variables = {latest_blocks_}}; }

  int64_t Integer(std::string_view text) const {
    Frame frame = HostFrame();
    return Expression::Parse(text, HostContext()).Evaluate(frame);
  }

  int64_t Constant(std::string_view text, std::string_view what, int64_t least,
                   int64_t most) const {
    const int64_t value = Integer(text);
    if (value >= least && value <= most) return value;
    throw InvalidArgument(fmt::format("{} is {}, but must be at {} {}", what, value,
                                      value < least ? "least" : "most",
                                      value < least ? least : most));
  }

  Number ElementValue(std::string_view text, DataType type) const {
    const std::optional<Number> literal = ParseNumber(text);
    return Number::FromBits(type, (literal ? *literal : Number(Integer(text))).ToBits(type));
  }

  static std::string_view OnlyWord(std::string_view text, const std::string& form) {
    Words words(text, form);
    const std::string_view word = words.Take();
    words.End();
    return word;
  }

  static std::string_view WithoutColon(std::string_view text) {
    return text.substr(0, text.size() - (text.ends_with(':') ? 1 : 0));
  }

  ScriptLimits limits_;
  Script script_;
  Line line_;
  std::map<std::string, uint32_t, std::less<>> buffer_numbers_;
  std::map<Memory, Placer> placers_;
  std::optional<SectionBuilder> section_;
  int latest_blocks_ = 0;
  std::optional<bool> autosync_;
  std::optional<uint32_t> unused_autosync_;  // Its line.
};

}  // namespace

Script ParseScript(std::string_view text, std::string_view file, const ScriptLimits& limits) {
  return Parser(file, limits).Parse(text);
}

}  // namespace vnpu::script
