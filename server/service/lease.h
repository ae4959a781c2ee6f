#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "server/service/strand.h"

namespace vnpu::service {

// A client that sends heartbeats counts as cut off once none has come for this long.
inline constexpr Duration kLongestSilence = std::chrono::seconds(3);

// Runs out when it has gone for its length without being renewed or held. Lives on one strand.
class Lease {
 public:
  // A length of zero never runs out. `on_expiry` may destroy the lease.
  Lease(Strand& strand, Duration length, std::function<void()> on_expiry)
      : strand_(strand), length_(length), on_expiry_(std::move(on_expiry)) {
    Renew();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    if (alarm_) strand_.Cancel(*alarm_);
  }

  Duration length() const { return length_; }

  // From now on a hold lasts only for kLongestSilence after the latest renewal. That shows a frozen
  // process, whose calls stay open.
  void ExpectHeartbeats() { expects_heartbeats_ = true; }

  void Renew() {
    if (length_ == Duration::zero()) return;
    renewed_ = TimePoint::clock::now();
    EndAt(renewed_ + length_);
  }
  void Hold() { ++holds_; }
  void Release() {
    --holds_;
    if (!expects_heartbeats_ || length_ == Duration::zero()) return Renew();
    EndAt(std::min(TimePoint::clock::now(), renewed_ + kLongestSilence) + length_);
  }

 private:
  // The alarm is only ever brought forward, which keeps a renewal cheap.
  void EndAt(TimePoint end) {
    end_ = end;
    if (alarm_ && alarm_->first <= end) return;
    if (alarm_) strand_.Cancel(*alarm_);
    alarm_ = strand_.At(end, [this] { OnAlarm(); });
  }

  void OnAlarm() {
    alarm_.reset();
    if (holds_ > 0 && !expects_heartbeats_) return;
    const TimePoint end = holds_ > 0 ? renewed_ + kLongestSilence + length_ : end_;
    if (TimePoint::clock::now() < end) return EndAt(end);
    const std::function<void()> on_expiry = on_expiry_;
    on_expiry();
  }

  Strand& strand_;
  const Duration length_;
  const std::function<void()> on_expiry_;
  bool expects_heartbeats_ = false;
  TimePoint renewed_;
  TimePoint end_;
  int holds_ = 0;
  std::optional<Strand::Alarm> alarm_;
};

}  // namespace vnpu::service
