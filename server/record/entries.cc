#include "server/record/entries.h"

#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "common/wire/readable.h"
#include "common/wire/report.h"

namespace vnpu::record {

LaunchEntries::LaunchEntries(const v1::Recording& recording, int start, int end)
    : recording_(&recording), start_(start) {
  for (; start + 1 + size_ < end && !(*this)[size_].has_launch_over(); ++size_) {
    const Entry& entry = (*this)[size_];
    if (entry.has_withdrawn() && entry.withdrawn() != 0) withdrawn_.insert(entry.withdrawn());
    if (entry.has_precedence()) precedences_.push_back(&entry.precedence());
  }
  is_over_ = start + 1 + size_ < end;
}

void Fill(const Role& role, v1::Role& message) {
  message.set_core(role.core);
  message.set_core_kind(static_cast<v1::CoreKind>(role.kind));
  message.set_pipe(static_cast<v1::Pipe>(role.pipe));
}

void Fill(const device::Call& call, v1::Recording::Call& message) {
  message.set_number(call.ticket);
  message.set_for_value(call.for_value);
  message.set_try_only(call.try_only);
}

void Fill(const device::Batch& batch, v1::Recording::Batch& message) {
  for (const check::Site& site : batch.sites) Fill(site, *message.add_sites());
  message.set_sites_are_its_own(batch.sites_are_its_own);
  message.set_packed(batch.packed);
  if (batch.call.ticket != 0) Fill(batch.call, *message.mutable_call());
  message.set_finish(batch.finish);
}

Role RoleOf(const v1::Role& message) {
  return vnpu::RoleOf(message.core(), message.core_kind(), message.pipe());
}

device::Call CallOf(const v1::Recording::Call& message) {
  if (message.number() == 0) return {};
  return {message.number(), message.for_value(), message.try_only()};
}

Instruction InstructionOf(const v1::Recording::AnonymousCall& call) {
  if (CountPacked(call.packed()) == 1 && call.call().number() != 0) {
    Decoder decoder;
    decoder.Start(call.packed());
    const Instruction in = decoder.Next();
    if ((in.kind == Kind::kFlag && IsEvent(in.event)) || in.Is(Kind::kSlot, SlotOp::kIBSet) ||
        in.Is(Kind::kSlot, SlotOp::kIBWait)) {
      return in;
    }
  }
  throw InvalidArgument("an anonymous call must be one SetFlag, WaitFlag, IBSet or IBWait");
}

bool PlayHostEntry(const Entry& entry, const std::vector<std::string>& allow,
                   device::Device& device, v1::Report& report) {
  if (entry.has_allocate()) {
    device.Allocate(entry.allocate());
  } else if (entry.has_free()) {
    device.Free(entry.free());
  } else if (entry.has_write()) {
    device.Write(entry.write());
  } else if (entry.has_expect()) {
    v1::ExpectMemoryRequest request = entry.expect();
    for (const std::string& rule : allow) request.add_allow(rule);
    MergeReport(report, device.Expect(request));
  } else {
    return false;
  }
  return true;
}

}  // namespace vnpu::record
