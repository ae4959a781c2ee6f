#include "server/service/batches.h"

#include <map>
#include <vector>

#include "common/wire/readable.h"
#include "server/device/requests.h"

namespace vnpu::service {
namespace {

constexpr Duration kDefaultTimeout = std::chrono::seconds(30);

Instruction SlotInstruction(bool sets, const v1::SlotRequest& request) {
  v1::Instruction message;
  v1::Instruction::Slot& slot = sets ? *message.mutable_ib_set() : *message.mutable_ib_wait();
  if (request.has_workspace()) *slot.mutable_workspace() = request.workspace();
  if (request.has_ub_workspace()) *slot.mutable_ub_workspace() = request.ub_workspace();
  slot.set_block_idx(request.block_idx());
  slot.set_event_id(request.event_id());
  slot.set_mix(request.mix());
  return InstructionsOf(message).front();
}

}  // namespace

template <typename Request>
void BlockingCall::TakeCommonFields(const Request& request, int pipe) {
  site = device::SiteOf(request.site());
  role = RoleOf(request.core(), request.core_kind(), pipe);
  names_core = request.has_core();
  client = request.client();
  sequence = request.sequence();
  timeout = DurationOf(request.has_timeout(), request.timeout(), kDefaultTimeout, "timeout");
}

BlockingCall::BlockingCall(const Call& call) {
  const Method method = call.method().id;
  if (method == Method::kSetFlag || method == Method::kWaitFlag) {
    const auto& request = call.As<v1::FlagRequest>();
    instruction = FlagInstruction(method == Method::kSetFlag ? SyncOp::kSet : SyncOp::kWait,
                                  request.event(), request.event_id());
    TakeCommonFields(request, v1::PIPE_UNSPECIFIED);
  } else {
    const auto& request = call.As<v1::SlotRequest>();
    instruction = SlotInstruction(method == Method::kIBSet, request);
    TakeCommonFields(request, request.pipe());
  }
}

device::Batch BatchOf(const BlockingCall& call, Encoder& encoder) {
  encoder.Add(call.instruction, 1);
  return {.sites = {call.site}, .sites_are_its_own = true, .packed = encoder.Take()};
}

device::Batch BatchOf(v1::ExecuteRequest& request, Encoder& encoder) {
  device::Batch batch{.finish = request.finish()};
  if (request.instructions().empty()) {
    for (const v1::Site& site : request.sites()) batch.sites.push_back(device::SiteOf(site));
    batch.packed = std::move(*request.mutable_packed());
    return batch;
  }
  if (!request.packed().empty() || !request.sites().empty()) {
    throw InvalidArgument("a batch has either instructions, or packed and sites");
  }
  batch.sites_are_its_own = true;
  std::map<check::Site, uint32_t> numbers;
  // Nothing is packed until all is accepted, so that a refusal leaves the encoder empty.
  std::vector<Instruction> instructions;
  for (const v1::Instruction& message : request.instructions()) {
    const auto [site, is_new] =
        numbers.try_emplace(device::SiteOf(message.site()), numbers.size() + 1);
    if (is_new) batch.sites.push_back(site->first);
    for (const Instruction& part : InstructionsOf(message))
      instructions.emplace_back(part).site = site->second;
  }
  for (const Instruction& instruction : instructions) encoder.Add(instruction, instruction.site);
  batch.packed = encoder.Take();
  return batch;
}

Duration TimeoutOf(const v1::ExecuteRequest& request) {
  return DurationOf(request.has_timeout(), request.timeout(), kDefaultTimeout, "timeout");
}

}  // namespace vnpu::service
