#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "server/check/gm_accesses.h"
#include "server/check/wait_graph.h"
#include "server/device/diagnose/explain.h"
#include "server/device/exec/scheduler.h"
#include "server/device/state/machine.h"

namespace vnpu::v1 {
class DeviceState;
class DeviceSummary;
class Report;
}  // namespace vnpu::v1

namespace vnpu::device {

inline constexpr std::string_view kInterrupted = "interrupted";

// One launch, from its first block to its report: who drives which core, which blocks are on the
// chip, and when it is over.
//
// The methods before Run only take an input; nothing moves until Run. One that throws has changed
// nothing. In an open launch, whatever would stop another launch ends only the clients concerned.
class Launch {
 public:
  Launch(uint32_t number, LaunchConfig config, GlobalMemory& gm, const Limits& limits,
         Outbox& outbox);

  // `ticket` is answered once the client's block is on the chip.
  ClientId Attach(const Role& role, std::string host, Ticket ticket);
  // Undoes an Attach that has not been answered; false if it has.
  bool Detach(ClientId id);

  void Submit(ClientId id, Batch batch);
  // `role` names the core, and the pipe for an instruction that does not name its own.
  void SubmitAnonymous(const Role& role, const Instruction& instruction, const check::Site& site,
                       Call call);
  // Fails a call of `role` with `code` as if it had never been issued, unless it has completed.
  void Withdraw(const Role& role, Ticket ticket, ErrorCode code);

  // `why` continues "the client of aiv1 on HOST ...".
  void Lose(ClientId id, const std::string& why);
  // Loses the clients that a rank would have brought.
  void LoseRank(int rank, int ranks, const std::string& why);
  // `cause` says for how long there was no progress, as in "30 s", or begins with kInterrupted.
  void TimeOut(const std::string& cause);
  // Finishes every client.
  void End();
  // Ends the launch at once, with no finding of its own.
  void Abort(const std::string& why);

  // For the host: brings GM up to date with the instructions that have completed.
  void AwaitBytes() const { machine_.deferred.AwaitAll(); }
  void HostWrote(Storage& region, Range range);
  // Throws FailedPrecondition if the allocation cannot be freed now.
  void PrepareToFree(const Storage& region);

  // Does about `budget` instructions' worth of work. Returns true if there is more to do.
  bool Run(int64_t budget);

  bool over() const { return over_; }
  // Once it is over: what a call that comes too late is told.
  const std::string& epitaph() const { return epitaph_; }
  void FillReport(v1::Report& report) const;

  uint32_t number() const { return number_; }
  const LaunchConfig& config() const { return machine_.config; }
  const check::SiteTable& sites() const { return machine_.sites; }
  uint64_t progress() const { return machine_.progress; }
  uint64_t instructions() const { return machine_.instructions; }
  // The bytes that a client has submitted and not yet issued.
  size_t backlog(ClientId id) const { return clients_[id].feed ? clients_[id].feed->bytes : 0; }
  // No client is attached and nothing is queued.
  bool idle() const;
  void Observe(Observer* observer) { machine_.observer = observer; }
  void SetGate(PollGate* gate) { machine_.gate = gate; }
  // For a replay that has no more input: lets a seeded schedule go on although a client is not
  // held.
  void StopAwaitingClients() { awaits_clients_ = false; }

  void Summarise(v1::DeviceSummary& summary) const;
  void FillState(v1::DeviceState& state) const;

 private:
  // launch_clients.cc
  Client& Vacancy(Seat seat);
  void Install(Core& core, Client& client);
  void Release(Core& core, Client& client, Client::State state);
  void Halt(Client& client, Client::State state, const std::string& message);
  void WithdrawFrom(Core& core, Ticket ticket, ErrorCode code);
  void WithdrawTries(Core& core);
  std::string Who(const Client& client) const;

  // launch.cc
  void StartBlocks();
  void NoteDone(Core& core);
  void ReportLeftovers(Core& core);
  bool Advance(Core& core);
  void HandleHangs();
  void EnforceLimits();
  // About how much memory the launch takes, beside GM.
  int64_t Footprint(int64_t checked_ranges) const;
  void Stop(check::Diagnosis diagnosis, Client* client);
  void Conclude(const std::string& epitaph);

  const uint32_t number_;
  const Limits& limits_;
  Reservation reservation_{limits_.memory};
  Machine machine_;
  Scheduler scheduler_{machine_};
  check::WaitGraph graph_;
  int64_t work_since_search_ = 0;
  int64_t work_since_count_ = 0;

  std::vector<Client> clients_;  // Sorted by seat; in an open launch, one for every seat.
  size_t next_client_ = 0;       // The first whose block has not started.
  int next_block_ = 0;
  std::map<int, int> busy_cores_;  // By block, for those that have any.
  uint32_t finished_clients_ = 0;

  std::vector<Explanation> stuck_;
  bool awaits_clients_ = true;
  bool ending_ = false;
  bool stopped_ = false;
  bool over_ = false;
  std::string epitaph_;
  check::GmAccesses gm_accesses_;  // Once it is over, if its spec asks for a footprint.
};

}  // namespace vnpu::device
