vnpu_library(rpc
  batches.cc
  context.cc
  directory.cc
  executor.cc
  exports.cc
  front_end.cc
  grpc_calls.cc
  methods.cc
  retries.cc
  run.cc
  served_device.cc
  server.cc
  session_streams.cc
  sessions.cc
  strand.cc)
set_source_files_properties(directory.cc PROPERTIES
                            COMPILE_DEFINITIONS VNPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(vnpu_rpc PUBLIC vnpu_common
                      PRIVATE vnpu_record vnpu_view vnpu_services gRPC::grpc++_reflection Boost::headers
                              fmt::fmt spdlog::spdlog Threads::Threads)
