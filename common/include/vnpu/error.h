// The exceptions that vnpu throws. A bug in a kernel is not one of them: it is a finding.
#pragma once

#include <stdexcept>
#include <string>

namespace vnpu {

// Numbered as gRPC's status codes.
enum class ErrorCode {
  kCancelled = 1,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kInternal = 13,
  kUnavailable = 14,
  kUnauthenticated = 16,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <ErrorCode kCode>
class ErrorOf : public Error {
 public:
  explicit ErrorOf(const std::string& message) : Error(kCode, message) {}
};

// The call or setting is illegal, and nothing changed.
using InvalidArgument = ErrorOf<ErrorCode::kInvalidArgument>;
// The wait was withdrawn as if never issued, and the launch goes on.
using TimedOut = ErrorOf<ErrorCode::kDeadlineExceeded>;
using NotFound = ErrorOf<ErrorCode::kNotFound>;
using AlreadyExists = ErrorOf<ErrorCode::kAlreadyExists>;
// One of the server's limits was reached.
using ResourceExhausted = ErrorOf<ErrorCode::kResourceExhausted>;
// The device is in no state for this call.
using FailedPrecondition = ErrorOf<ErrorCode::kFailedPrecondition>;
// A deadlock, a lost peer, or the launch is over. Its report says more.
using Aborted = ErrorOf<ErrorCode::kAborted>;
// The server could not be reached, was lost or was restarted.
using Unavailable = ErrorOf<ErrorCode::kUnavailable>;
using Unauthenticated = ErrorOf<ErrorCode::kUnauthenticated>;

// Throws the type above that belongs to `code`, or else a plain Error.
[[noreturn]] void ThrowError(ErrorCode code, const std::string& message);

}  // namespace vnpu
