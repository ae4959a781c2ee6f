#include "client/script/player.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "client/lib/leak_check.h"
#include "client/script/digest.h"
#include "client/script/interpreter.h"
#include "client/script/roster.h"
#include "common/isa/chip.h"

namespace vnpu::script {
namespace {

// Gives the server's refusal of a host operation the line that asked for it.
template <typename Operation>
auto AtLine(const Script& script, uint32_t line, const Operation& operation) {
  try {
    return operation();
  } catch (const InvalidArgument& error) {
    throw ScriptError(script.file, line, error.what());
  } catch (const ResourceExhausted& error) {
    throw ScriptError(script.file, line, error.what(), error.code());
  }
}

// Floating types round each index, and integer types wrap it.
void WriteIota(const Tensor& tensor, Device& device) {
  constexpr int64_t kChunk = 1 << 18;
  using enum DataType;
  const DataType type = tensor.type;
  const bool floating = type == kHalf || type == kBfloat16 || type == kFloat || type == kDouble;
  std::vector<std::byte> bytes;
  for (int64_t first = 0; first < tensor.size; first += kChunk) {
    const Tensor chunk = tensor.Slice(first, std::min(first + kChunk, tensor.size));
    bytes.resize(chunk.bytes());
    for (int64_t i = 0; i < chunk.size; ++i) {
      const uint64_t bits = floating ? Number(first + i).ToBits(type) : first + i;
      std::memcpy(&bytes[i * SizeOf(type)], &bits, SizeOf(type));
    }
    device.Write(chunk, bytes);
  }
}

Tensor Allocate(const Buffer& buffer, const Tensor& shape, Device& device) {
  using enum Buffer::Contents;
  const Tensor tensor =
      device.Allocate(shape.type, shape.size, buffer.name,
                      buffer.contents == kUninitialized ? Fill::kUninitialized : Fill::kZero);
  if (buffer.contents == kValue) device.FillWith(tensor, buffer.value);
  if (buffer.contents == kIota) WriteIota(tensor, device);
  return tensor;
}

}  // namespace

Player::Player(const Script& script, RunOptions run, LaunchOptions launch,
               const Overrides& overrides)
    : script_(script),
      run_(std::move(run)),
      launch_(std::move(launch)),
      autosync_override_(overrides.autosync) {
  const Chip& chip = FindChip(overrides.chip.value_or(script.chip.value_or(run_.chip)));
  run_.chip = chip.name;
  run_.cores = overrides.cores.value_or(script.cores.value_or(run_.cores));
  run_.fingerprint = Fingerprint();
  checks_leaks_ = launch_.footprint = TakeLeakCheck(launch_);
  // The fingerprint has all that matters of them, and ranks may differ in the rest.
  run_.arguments.reset();
  for (const auto& step : script.steps) {
    if (const auto* launch_step = std::get_if<LaunchStep>(&step)) {
      [[maybe_unused]] const Roster checked(script, *launch_step, chip);
    }
  }
}

std::string Player::Fingerprint() const {
  Digest digest;
  digest.Add(fmt::format("{} {} {} {} {}", script_.digest, run_.chip, run_.cores,
                         autosync_override_.value_or(launch_.autosync), launch_.queue_depth));
  digest.Add(fmt::format("{}", fmt::join(launch_.allow, ",")));
  digest.Add(fmt::format("{}", fmt::join(launch_.checks, ",")));
  digest.Add(launch_.schedule);
  digest.Add(launch_.seed ? std::to_string(*launch_.seed) : "");
  return fmt::format("script-{:016x}", digest.value());
}

void Player::CheckAllocations(int64_t limit) const {
  int64_t count = 0;
  for (size_t i = 0; i < script_.tensors.size() && limit > 0; ++i) {
    if (script_.tensors[i].memory != Memory::GM || ++count <= limit) continue;
    throw ScriptError(
        script_.file, script_.buffers[i].line,
        fmt::format("a device can have {} allocations, its limit (--max-allocations)", limit),
        ErrorCode::kResourceExhausted);
  }
}

void Player::Play(Device& device, Report& report) const {
  std::vector<Tensor> tensors = script_.tensors;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].memory != Memory::GM) continue;
    const Buffer& buffer = script_.buffers[i];
    tensors[i] = AtLine(script_, buffer.line, [&] { return Allocate(buffer, tensors[i], device); });
  }
  UnusedAllocations unused;
  for (const auto& step : script_.steps) {
    const Report found =
        std::visit([&](const auto& each) { return Play(each, tensors, device); }, step);
    report.Merge(found);
    if (report.stopped()) return;
    if (const auto* expect = std::get_if<ExpectStep>(&step)) {
      Frame frame;
      unused.NoteUse(Resolve(expect->view, tensors, frame));
    } else {
      unused.NoteLaunch(found);
    }
  }
  for (size_t i = 0; i < tensors.size() && checks_leaks_; ++i) {
    if (tensors[i].memory != Memory::GM) continue;
    const Buffer& buffer = script_.buffers[i];
    report.Merge(unused.Judge(tensors[i], buffer.name, Where(script_.file.c_str(), buffer.line)));
  }
}

Report Player::Play(const LaunchStep& step, const std::vector<Tensor>& tensors,
                    Device& device) const {
  const Roster roster(script_, step, FindChip(run_.chip));
  LaunchOptions options = launch_;
  options.blocks = step.blocks;
  options.kernel = step.kernel;
  options.roster = roster.roles();
  options.autosync = autosync_override_.value_or(step.autosync.value_or(launch_.autosync));
  const Launch launch = AtLine(script_, step.line, [&] { return device.StartLaunch(options); });
  return launch.Run([&](Core& core) {
    PlaySection(script_, roster.SectionOf(core.role()), step.blocks, tensors, core.issuer());
  });
}

Report Player::Play(const ExpectStep& step, const std::vector<Tensor>& tensors,
                    Device& device) const {
  Frame frame;
  return device.Expect(Resolve(step.view, tensors, frame), step.value, launch_.allow,
                       Where(script_.file.c_str(), step.line.number, step.line.text));
}

}  // namespace vnpu::script
