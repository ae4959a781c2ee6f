#include "server/record/batches.h"

#include "common/isa/codec.h"

namespace vnpu::record {

bool IsFlagOrPipeBarrier(const Instruction& instruction) {
  return instruction.kind == Kind::kFlag || instruction.Is(Kind::kBarrier, BarrierOp::kPipe);
}

device::Batch BatchOf(const v1::Recording::Batch& batch) {
  device::Batch submitted{.sites_are_its_own = batch.sites_are_its_own(),
                          .packed = batch.packed(),
                          .call = CallOf(batch.call()),
                          .finish = batch.finish()};
  for (const v1::Site& site : batch.sites()) submitted.sites.push_back(device::SiteOf(site));
  return submitted;
}

void ClientBatches::Read(const v1::Recording::Batch& batch, const Visit& visit) {
  if (!CountPacked(batch.packed())) throw InvalidArgument("packed is not a batch of instructions");
  if (!batch.sites_are_its_own()) {
    for (const v1::Site& site : batch.sites()) sites_.push_back(&site);
  }
  ReadAgain(batch, visit);
}

void ClientBatches::ReadAgain(const v1::Recording::Batch& batch, const Visit& visit) const {
  std::vector<const v1::Site*> own_sites = {nullptr};
  if (batch.sites_are_its_own()) {
    for (const v1::Site& site : batch.sites()) own_sites.push_back(&site);
  }
  const std::vector<const v1::Site*>& sites = batch.sites_are_its_own() ? own_sites : sites_;

  const bool last_is_withdrawn = entries_->IsWithdrawn(batch.call().number());
  Decoder decoder;
  for (decoder.Start(batch.packed()); !decoder.done();) {
    const Instruction& instruction = decoder.Next();
    visit(instruction, instruction.site < sites.size() ? sites[instruction.site] : nullptr,
          last_is_withdrawn && decoder.done());
  }
}

device::Batch ClientBatches::Rewrite(const v1::Recording::Batch& batch, const Edits& edits) {
  Instruction nothing = Instruction::Of(Kind::kAccess, AccessOp::kRead);
  nothing.pipe = pipe_ == Pipe::kNone ? Pipe::S : pipe_;

  Encoder encoder;
  Read(batch, [&](const Instruction& instruction, const v1::Site* site, bool is_withdrawn) {
    const auto edit = IsFlagOrPipeBarrier(instruction) ? edits.find(site) : edits.end();
    if (is_withdrawn || (edit != edits.end() && edit->second->empty())) {
      encoder.Add(nothing, instruction.site);
    } else if (edit == edits.end()) {
      encoder.Add(instruction, instruction.site);
    } else {
      for (const Instruction& part : *edit->second) encoder.Add(part, instruction.site);
    }
  });
  device::Batch rewritten = BatchOf(batch);
  rewritten.packed = encoder.Take();
  // A call that was not withdrawn must wait for whatever let it complete.
  rewritten.call.try_only = false;
  return rewritten;
}

}  // namespace vnpu::record
