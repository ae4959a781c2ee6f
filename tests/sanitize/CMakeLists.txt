# Every other target of ./dev test-threads links it. Other builds only lint it.
add_library(vnpu_grpc_order SHARED EXCLUDE_FROM_ALL grpc_order.cc)
set_target_properties(vnpu_grpc_order PROPERTIES LINK_LIBRARIES "" LINK_OPTIONS "")
