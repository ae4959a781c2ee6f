#include "vnpu/error.h"

namespace vnpu {

void ThrowError(ErrorCode code, const std::string& message) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      throw InvalidArgument(message);
    case ErrorCode::kDeadlineExceeded:
      throw TimedOut(message);
    case ErrorCode::kNotFound:
      throw NotFound(message);
    case ErrorCode::kAlreadyExists:
      throw AlreadyExists(message);
    case ErrorCode::kResourceExhausted:
      throw ResourceExhausted(message);
    case ErrorCode::kFailedPrecondition:
      throw FailedPrecondition(message);
    case ErrorCode::kAborted:
      throw Aborted(message);
    case ErrorCode::kUnavailable:
      throw Unavailable(message);
    case ErrorCode::kUnauthenticated:
      throw Unauthenticated(message);
    default:
      throw Error(code, message);
  }
}

}  // namespace vnpu
