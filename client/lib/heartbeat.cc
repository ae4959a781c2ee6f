#include "client/lib/heartbeat.h"

#include <algorithm>
#include <condition_variable>

#include "vnpu/v1/npu.pb.h"

namespace vnpu {
namespace {

// Heartbeats also let gRPC answer the server's pings while every other thread computes.
constexpr Duration kLongestBeat = std::chrono::milliseconds(500);
constexpr int kBeatsInALease = 5;

v1::RenewRequest RequestOf(const std::string& holder) {
  v1::RenewRequest request;
  request.set_holder(holder);
  return request;
}

}  // namespace

Heartbeat::Heartbeat(Transport& transport, const std::string& member)
    : transport_(transport), member_(member) {
  if (transport.embedded()) return;
  if (!member.empty()) {
    holders_.insert(member);
    if (transport.level() > kFirstInstructionLevel) Attend();
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Beat(stop); });
}

void Heartbeat::Add(const std::string& holder) {
  const std::lock_guard lock(mutex_);
  holders_.insert(holder);
}

void Heartbeat::Remove(const std::string& holder) {
  const std::lock_guard lock(mutex_);
  holders_.erase(holder);
}

void Heartbeat::Attend() { attendance_ = transport_.Open("Attend", RequestOf(member_)); }

void Heartbeat::Beat(const std::stop_token& stop) {
  const Duration lease = transport_.lease();
  const Duration period =
      lease == Duration::zero() ? kLongestBeat : std::min(kLongestBeat, lease / kBeatsInALease);
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
    const std::set<std::string> holders = holders_;
    lock.unlock();
    for (const std::string& holder : holders) {
      transport_.Notify("Renew", RequestOf(holder), 2 * kLongestBeat);
    }
    if (attendance_ && !transport_.lost() && attendance_->IsBroken()) Attend();
    lock.lock();
  }
}

}  // namespace vnpu
