#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "common/codec.h"
#include "server/rpc/context.h"

namespace vnpu::rpc {

// The attached clients of one device and all calls that wait in it: it parks them, times them out,
// and makes a retry take effect once. Only for use on the device's strand.
class Sessions {
 public:
  explicit Sessions(DeviceContext& context) : context_(context) {}

  // These throw the status of a call that they refuse.
  // With a `rank`, the client lives on that rank's lease and not on one of its own.
  void Attach(const CallPtr& call, std::optional<int> rank);
  void Block(const CallPtr& call);
  void Withdraw(const v1::WithdrawRequest& request);
  void Finish(const std::string& token);
  void Renew(const std::string& token);
  void Open(const StreamPtr& stream, v1::ExecuteRequest first);

  // `why` continues "the client of aiv1 on HOST ...".
  void LoseRank(int rank, const std::string& why);

  // Passes on what the device has put in its outbox, and reads on where there is room again.
  void Deliver();
  // Ends every session, and fails whatever still waits.
  void EndAll(const Error& error);

  bool has_streams() const { return streams_ > 0; }

 private:
  // What became of one numbered call.
  struct Outcome {
    device::Ticket ticket;
    std::optional<device::Reply> reply;
  };

  struct Session {
    std::string token;
    device::ClientId id;
    Role role;
    std::string nonce;
    std::optional<int> rank;
    std::optional<Lease> lease;
    device::Ticket attaching = 0;

    uint64_t last_sequence = 0;
    uint64_t forgotten_up_to = 0;
    std::map<uint64_t, Outcome> outcomes;
    int waiting = 0;  // Its entries in waits_.
    bool finished = false;

    StreamPtr stream;
    bool stream_has_ended = false;
  };

  // A ticket that the device has yet to answer.
  struct Wait {
    DeviceContext::Parking parking;
    Role role;
    Session* session;  // Null for an anonymous call.
    uint64_t sequence;
    CallPtr call;  // Null if the answer goes to the session's stream.
    std::optional<Strand::Alarm> timeout;
  };

  Session& Find(const std::string& token);
  void Lose(Session& session, const std::string& why);
  void End(Session& session, const std::optional<Error>& error);
  void EndIfSpent(Session& session);

  // Gives `submit` a new call, and unless that throws, waits for the device's answer.
  template <typename Submit>
  device::Ticket Await(Wait wait, std::optional<Duration> timeout, Submit submit);
  void Bind(device::Ticket ticket, Wait& wait, const CallPtr& call);
  // True if the call has come before and has now been dealt with.
  bool Rejoin(Session& session, uint64_t sequence, const CallPtr& call);
  void Answer(const device::Reply& reply);
  void Send(Session* session, uint64_t sequence, const CallPtr& call, const device::Reply& reply);

  void OnRequest(const std::string& token, const Stream* stream,
                 std::optional<v1::ExecuteRequest> request);
  void Take(Session& session, v1::ExecuteRequest& request);
  void ReadWhereThereIsRoom();
  void DropStream(Session& session, const std::optional<Error>& error);

  DeviceContext& context_;
  Encoder encoder_;
  std::unordered_map<std::string, Session> sessions_;  // By token.
  std::unordered_map<device::ClientId, Session*> by_id_;
  std::unordered_map<std::string, Session*> by_nonce_;
  std::unordered_map<device::Ticket, Wait> waits_;
  std::set<Session*> unread_;  // Whose stream is not being read.
  device::Ticket last_ticket_ = 0;
  int streams_ = 0;
};

template <typename Submit>
device::Ticket Sessions::Await(Wait wait, std::optional<Duration> timeout, Submit submit) {
  const device::Ticket ticket = ++last_ticket_;
  submit(device::Call{
      .ticket = ticket, .for_value = !timeout, .try_only = timeout == Duration::zero()});
  if (timeout > Duration::zero()) {
    wait.timeout =
        context_.strand->At(TimePoint::clock::now() + *timeout, [this, ticket, role = wait.role] {
          context_.device.Withdraw(role, ticket, ErrorCode::kDeadlineExceeded);
        });
  }
  if (Session* session = wait.session) {
    ++session->waiting;
    if (wait.sequence != 0) session->outcomes[wait.sequence] = {ticket};
  }
  const CallPtr call = std::move(wait.call);
  Wait& stored = waits_.emplace(ticket, std::move(wait)).first->second;
  if (call) Bind(ticket, stored, call);
  return ticket;
}

}  // namespace vnpu::rpc
