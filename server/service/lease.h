#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "server/service/strand.h"

namespace vnpu::service {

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

  void Renew() {
    if (length_ == Duration::zero()) return;
    ends_ = TimePoint::clock::now() + length_;
    if (!alarm_) Watch();
  }
  void Hold() { ++holds_; }
  void Release() {
    --holds_;
    Renew();
  }

 private:
  void Watch() {
    alarm_ = strand_.At(ends_, [this] {
      alarm_.reset();
      if (holds_ > 0) return;
      if (TimePoint::clock::now() < ends_) return Watch();
      const std::function<void()> on_expiry = on_expiry_;
      on_expiry();
    });
  }

  Strand& strand_;
  const Duration length_;
  const std::function<void()> on_expiry_;
  TimePoint ends_;
  int holds_ = 0;
  std::optional<Strand::Alarm> alarm_;
};

}  // namespace vnpu::service
