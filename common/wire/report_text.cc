// Renders a report as text.
#include "common/wire/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/base/text.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

// A line that many cores share names this many of them.
constexpr size_t kNotesForOneLine = 2;

// "buffer 1 of queue inputs (add.asc:24)"
std::string Describe(const v1::Buffer& buffer) {
  std::string text = buffer.kind() == "queue" ? fmt::format("buffer {} of ", buffer.index()) : "";
  text += buffer.name().empty() ? "a " + buffer.kind() : buffer.kind() + " " + buffer.name();
  if (buffer.line() != 0) text += fmt::format(" ({}:{})", buffer.file(), buffer.line());
  return text;
}

class TextWriter {
 public:
  explicit TextWriter(bool colour) : colour_(colour) {}

  void Write(const v1::Finding& finding) {
    const std::vector<Line> lines = LinesOf(finding);
    std::string_view message = finding.message();
    const std::string times =
        finding.count() > 1 ? fmt::format(" ({} times)", finding.count()) : "";
    Label(lines.empty() ? nullptr : lines[0][0], finding.severity(),
          finding.severity() == "error" ? "1;31" : "1;35");
    text_ += fmt::format("{}{} [{}]\n", Paint(Printable(TakeLine(message)), "1"), times,
                         Printable(finding.kind()));
    for (const Line& line : lines) {
      WriteNotes(line, &line == lines.data());
      Quote(*line[0]);
      for (const std::string& call : StackLines(*line[0])) {
        text_ += fmt::format("        {}\n", Printable(call));
      }
    }
    if (finding.has_kernel()) text_ += fmt::format("  kernel: {}\n", Printable(finding.kernel()));
    for (const std::string& buffer : BufferLines(finding)) {
      text_ += fmt::format("  {}\n", Printable(buffer));
    }
    while (!message.empty()) text_ += fmt::format("  {}\n", Printable(TakeLine(message)));
    if (!finding.fix().empty()) {
      text_ += fmt::format("  {} {}\n", Paint("fix:", "1;32"), Printable(finding.fix()));
    }
  }

  std::string Take() { return std::move(text_); }

 private:
  using Line = std::vector<const v1::FindingSite*>;

  static std::string_view TakeLine(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
  }

  // Sites by line and stack.
  static std::vector<Line> LinesOf(const v1::Finding& finding) {
    std::vector<Line> lines;
    for (const v1::FindingSite* site : SitesInReadingOrder(finding)) {
      const auto same = std::ranges::find_if(lines, [&](const Line& line) {
        return line[0]->line() == site->line() && line[0]->file() == site->file() &&
               StackLines(*line[0]) == StackLines(*site);
      });
      (same == lines.end() ? lines.emplace_back() : *same).push_back(site);
    }
    return lines;
  }

  std::string Paint(std::string_view text, std::string_view code) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
  }

  void Label(const v1::FindingSite* site, std::string_view label, std::string_view code) {
    const std::string place = site == nullptr || site->line() == 0
                                  ? "vnpu:"
                                  : fmt::format("{}:{}:", Printable(site->file()), site->line());
    text_ += fmt::format("{} {} ", Paint(place, "1"), Paint(Printable(label) + ":", code));
  }

  void WriteNotes(const Line& line, bool follows_message) {
    const size_t first = follows_message ? 1 : 0;
    const size_t shown = line.size() <= kNotesForOneLine + 1 ? line.size() : kNotesForOneLine;
    for (size_t i = first; i < shown; ++i) {
      const v1::FindingSite& site = *line[i];
      Label(&site, "note", "1;36");
      text_ += Printable(site.note().empty() ? fmt::format("and {} of {}", site.pipe(), site.core())
                                             : site.note());
      text_ += '\n';
    }
    if (shown < line.size()) {
      Label(line[0], "note", "1;36");
      text_ += fmt::format("and {} more at this line\n", line.size() - shown);
    }
  }

  void Quote(const v1::FindingSite& site) {
    const size_t start = site.text().find_first_not_of(" \t");
    if (start == std::string::npos) return;
    text_ += fmt::format("{:5} | {}\n", site.line(), Printable(site.text().substr(start)));
  }

  bool colour_;
  std::string text_;
};

}  // namespace

std::vector<const v1::FindingSite*> SitesInReadingOrder(const v1::Finding& finding) {
  std::vector<const v1::FindingSite*> sites;
  for (const v1::FindingSite& site : finding.sites()) sites.push_back(&site);
  std::ranges::stable_partition(sites, [](const auto* site) { return site->note().empty(); });
  return sites;
}

std::vector<std::string> StackLines(const v1::FindingSite& site) {
  std::vector<std::string> lines;
  if (site.has_function() && !site.callers().empty()) lines.push_back("in " + site.function());
  for (const v1::Frame& caller : site.callers()) {
    lines.push_back(fmt::format("called from {}{}{}:{}", caller.function(),
                                caller.function().empty() ? "" : " at ", caller.file(),
                                caller.line()));
  }
  return lines;
}

std::vector<std::string> BufferLines(const v1::Finding& finding) {
  std::vector<std::string> lines;
  for (const v1::FindingSite& site : finding.sites()) {
    if (!site.has_buffer()) continue;
    std::string line =
        fmt::format("{} is at byte {} of {}", finding.range(),
                    finding.bytes().begin() - site.buffer().begin(), Describe(site.buffer()));
    if (std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
  }
  return lines;
}

std::string ToText(const v1::Report& report, bool colour) {
  TextWriter writer(colour);
  for (const v1::Finding& finding : report.findings()) writer.Write(finding);
  std::string text = writer.Take();
  if (report.omitted_findings() > 0) {
    text +=
        fmt::format("vnpu: note: {} more findings were past the server's limit (--max-findings)\n",
                    report.omitted_findings());
  }
  return text;
}

}  // namespace vnpu
