#include "vnpu/ascendc/debug.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <string_view>

#include "client/ascendc/kernel/dry_run.h"
#include "client/ascendc/kernel/events.h"
#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/support/problem.h"
#include "common/isa/names.h"
#include "vnpu/number.h"

namespace vnpu::ascendc {
namespace {

template <typename T>
std::string FormatOne(const std::string& specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

// `start` is a conversion's % with its flags, width and precision.
std::string Convert(const std::string& start, char conversion, const PrintArgument& argument) {
  const int unused_bits = 64 - 8 * std::min(argument.bytes, 8);
  const uint64_t bits =
      argument.floating ? static_cast<int64_t>(argument.number) : argument.bits << unused_bits;
  const int shift = argument.floating ? 0 : unused_bits;
  switch (conversion) {
    case 'd':
    case 'i':
      return FormatOne(start + "lld", static_cast<long long>(bits) >> shift);
    case 'u':
    case 'x':
    case 'X':
    case 'o':
      return FormatOne(start + "ll" + conversion, static_cast<unsigned long long>(bits) >> shift);
    case 'c':
      return FormatOne(start + 'c', static_cast<int>(argument.bits));
    case 's':
      if (!argument.pointer || argument.bits == 0) return "(null)";
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return FormatOne(start + 's', reinterpret_cast<const char*>(argument.bits));
    case 'p':
      return fmt::format("{:#x}", argument.bits);
    default:
      return FormatOne(start + conversion, argument.number);
  }
}

// A conversion that is unknown, or has no argument, stays as it was written.
std::string Format(std::string_view format, std::span<const PrintArgument> arguments) {
  constexpr std::string_view kConversions = "diuxXocspfFeEgGaA";
  std::string text;
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
    text += format.substr(0, at);
    format.remove_prefix(at);
    const size_t end =
        std::min(format.find_first_not_of("-+ #.*0123456789hlLzjt", 1), format.size() - 1);
    const std::string_view written = format.substr(0, end + 1);
    format.remove_prefix(written.size());
    if (written.size() < 2 || kConversions.find(written.back()) == std::string_view::npos ||
        arguments.size() <= static_cast<size_t>(std::ranges::count(written, '*'))) {
      text += written == "%%" ? "%" : written;
      continue;
    }
    std::string start;
    for (const char c : written.substr(0, end)) {
      if (c == '*') {
        start += std::to_string(static_cast<int>(arguments.front().bits));
        arguments = arguments.subspan(1);
      } else if (std::isalpha(c) == 0) {
        start += c;
      }
    }
    text += Convert(start, written.back(), arguments.front());
    arguments = arguments.subspan(1);
  }
  return text.append(format);
}

// Whole lines only, so that cores do not cut into each other's.
void Write(std::string_view text) {
  std::string& pending = KernelCore::Current().unfinished_line;
  pending += text;
  const size_t whole = pending.rfind('\n') + 1;
  if (whole == 0) return;
  std::fwrite(pending.data(), 1, whole, stdout);
  std::fflush(stdout);
  pending.erase(0, whole);
}

}  // namespace

bool InKernel() {
  LeaveDryRun();
  return KernelCore::CurrentOrNull() != nullptr;
}

int PrintInKernel(const char* format, std::initializer_list<PrintArgument> arguments) {
  const std::string text = Format(format, arguments);
  Write(text);
  return static_cast<int>(text.size());
}

void FailAssertion(const char* condition, Line line, const char* format,
                   std::initializer_list<PrintArgument> arguments) {
  const bool in_kernel = InKernel();
  std::string message = Format(format, arguments);
  message.erase(message.find_last_not_of('\n') + 1);
  message =
      fmt::format("assertion `{}` failed{}{}", condition, message.empty() ? "" : ": ", message);
  if (in_kernel) Fault(FindingKind::kIllegalInstruction, std::move(message), line);
  Fail(Problem(ExitStatus::kErrorFound, message, line), Ending::kAbort);
}

void Dump(const Operand& start, uint32_t label, uint32_t count, Line line) {
  PostBarrier(Pipe::ALL, line.ByLibrary());
  std::string text =
      fmt::format("DumpTensor: desc={}, block={}, position={}, data_type={}\n[", label,
                  KernelCore::Current().index(), Name(start.memory), Name(start.type));
  Operand element = start;
  for (uint32_t i = 0; i < count; ++i, element.offset += SizeOf(start.type)) {
    const uint64_t bits =
        ReadScalar(element, line, start.memory == Memory::GM ? Cache::kBypass : Cache::kUse);
    text.append(i == 0 ? "" : ", ").append(Number::FromBits(start.type, bits).ToString());
  }
  PostBarrier(Pipe::ALL, line.ByLibrary());
  Write(text + "]\n");
}

}  // namespace vnpu::ascendc
