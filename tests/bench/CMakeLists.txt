# Built only by ./dev bench.

vnpu_generate_library(relay_messages .pb relay.proto)
target_link_libraries(vnpu_relay_messages PUBLIC protobuf::libprotobuf)
vnpu_generate_library(relay_services .grpc.pb relay.proto)
target_link_libraries(vnpu_relay_services PUBLIC vnpu_relay_messages gRPC::grpc++)

add_executable(vnpu_bench baselines.cc grpc_workloads.cc main.cc relay_server.cc vnpu_workloads.cc)
target_include_directories(vnpu_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(vnpu_bench PRIVATE vnpu::client vnpu_relay_services vnpu_services fmt::fmt
                                         hiredis)
