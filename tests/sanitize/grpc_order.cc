// ThreadSanitizer cannot see into Debian's gRPC. These stand in front of its C functions, and tell
// of the one order that vnpu relies on there: an operation starts before its tag is delivered.
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>

namespace {

template <auto kOwn>
auto Original(const char* name) {
  static const auto function = reinterpret_cast<decltype(kOwn)>(dlsym(RTLD_NEXT, name));
  return function;
}

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  __tsan_release(tag);
  return Original<grpc_call_start_batch>(__func__)(call, ops, nops, tag, reserved);
}

grpc_call_error grpc_server_request_registered_call(grpc_server* server, void* registered_method,
                                                    grpc_call** call, gpr_timespec* deadline,
                                                    grpc_metadata_array* request_metadata,
                                                    grpc_byte_buffer** optional_payload,
                                                    grpc_completion_queue* cq_bound_to_call,
                                                    grpc_completion_queue* cq_for_notification,
                                                    void* tag_new) {
  __tsan_release(tag_new);
  return Original<grpc_server_request_registered_call>(__func__)(
      server, registered_method, call, deadline, request_metadata, optional_payload,
      cq_bound_to_call, cq_for_notification, tag_new);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  const grpc_event event = Original<grpc_completion_queue_next>(__func__)(cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}
