// A launch as `vnpu status` shows it.
#include "common/isa/names.h"
#include "server/device/launch.h"
#include "vnpu/v1/device.pb.h"

namespace vnpu::device {
namespace {

std::string NameOf(Client::State state) {
  constexpr const char* kNames[] = {"expected", "attached", "finished", "stuck", "lost"};
  return kNames[static_cast<int>(state)];
}

void FillPipe(const Machine& machine, const Core& core, Pipe pipe,
              v1::DeviceState::PipeState& out) {
  const PipeState& state = core[pipe];
  out.set_pipe(std::string(Name(pipe)));
  out.set_queued(state.queue.size() + state.running.size());
  if (state.queue.empty()) return out.set_state(state.idle() ? "idle" : "running");
  out.set_state(state.stuck ? "stuck" : "waiting");
  out.set_detail(StatusText(Explain(machine, {core.number, pipe})));
  const check::Site& site = machine.sites[state.queue.front().stamp.site];
  out.mutable_site()->set_file(site.file);
  out.mutable_site()->set_line(site.line);
  out.mutable_site()->set_text(site.text);
}

void FillCore(const Machine& machine, const Core& core, v1::DeviceState::CoreState& out) {
  out.set_core(machine.topology.NameOf(core.number));
  for (const Pipe pipe : kPipes) {
    if (core.has.Has(pipe)) FillPipe(machine, core, pipe, *out.add_pipes());
  }
  for (const Flag& flag : core.flags) {
    if (flag.sets.empty()) continue;
    v1::DeviceState::RaisedFlag& raised = *out.add_flags();
    raised.set_event(std::string(Name(flag.event)));
    raised.set_event_id(flag.id);
    raised.set_held_sets(flag.sets.size() - 1);
  }
  for (const Client* client : core.clients) {
    v1::DeviceState::ClientState& state = *out.add_clients();
    if (client->seat.pipe != Pipe::kNone) state.set_pipe(std::string(Name(client->seat.pipe)));
    state.set_state(NameOf(client->state));
    state.set_host(client->host);
  }
}

}  // namespace

void Launch::Summarise(v1::DeviceSummary& summary) const {
  const LaunchConfig& config = machine_.config;
  summary.set_launch(number_);
  summary.set_activity(over_ ? "idle" : config.open ? "open" : "running");
  summary.set_blocks(config.topology.blocks());
  summary.set_kernel(std::string(Name(config.kernel)));
  summary.set_instructions(machine_.instructions);
  summary.set_clients(config.roster.size());
  summary.set_finished_clients(finished_clients_);
}

void Launch::FillState(v1::DeviceState& state) const {
  for (const auto& [number, core] : machine_.cores) FillCore(machine_, *core, *state.add_cores());
}

}  // namespace vnpu::device
