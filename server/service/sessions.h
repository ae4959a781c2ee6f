#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/isa/codec.h"
#include "server/service/context.h"

namespace vnpu::service {

// The attached clients of one device and all calls that wait in it: it parks them, times them out,
// and makes a retry take effect once. Only for use on the device's strand.
class Sessions {
 public:
  // A rank of a run. Its clients live on its lease, and their calls renew it.
  struct Rank {
    int number;
    std::shared_ptr<Lease> lease;
  };

  explicit Sessions(DeviceContext& context) : context_(context) {}

  // These throw the status of a call that they refuse.
  void Attach(const CallPtr& call, std::optional<Rank> rank);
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
    std::shared_ptr<Lease> lease;
    device::Ticket attaching = 0;

    // Unary calls may overtake batches, so they have no say in which of those are new.
    uint64_t last_batch = 0;
    uint64_t forgotten_up_to = 0;
    std::map<uint64_t, Outcome> outcomes;
    int waiting = 0;  // Its entries in waits_.
    bool finished = false;

    StreamPtr stream;
    bool takes_streams = true;  // Until a unary Finish.
    bool stream_has_ended = false;
    std::optional<v1::ExecuteRequest> held_back;  // The stream's first, until there is room.
  };

  // A ticket that the device has yet to answer.
  struct Wait {
    Role role;
    Session* session;  // Null for an anonymous call.
    uint64_t sequence;
    std::vector<CallPtr> calls;  // A call and its retries.
    bool answers_on_stream = false;
    bool past_limit = false;  // It may complete at once, but not wait.
    DeviceContext::Parking parking = {nullptr, nullptr};
    std::optional<Strand::Alarm> timeout;
  };

  Session& Find(const std::string& token);
  void Lose(Session& session, const std::string& why);
  void End(Session& session, const std::optional<Error>& error);
  void EndIfSpent(Session& session);

  // Gives `submit` a new call, and unless that throws, waits for the device's answer. That goes to
  // `call`, or without one to the session's stream.
  void Await(Wait wait, const CallPtr& call, std::optional<Duration> timeout,
             const std::function<void(device::Call)>& submit);
  void Bind(device::Ticket ticket, const CallPtr& call);
  void OnCancel(device::Ticket ticket, const CallPtr& call);
  // Takes the wait's calls and its timeout away from it.
  std::vector<CallPtr> Release(Wait& wait);
  // True if the call has come before and has now been dealt with.
  bool Rejoin(Session& session, uint64_t sequence, const CallPtr& call);
  void Answer(device::Reply reply);
  void Remember(Session& session, uint64_t sequence, device::Reply reply);
  void Send(Session* session, uint64_t sequence, const CallPtr& call, const device::Reply& reply);

  void OnRequest(const std::string& token, const Stream* stream,
                 std::optional<v1::ExecuteRequest> request);
  void Take(Session& session, v1::ExecuteRequest& request);
  bool HasRoom(const Session& session) const;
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

}  // namespace vnpu::service
