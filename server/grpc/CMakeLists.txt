vnpu_library(rpc)
target_link_libraries(vnpu_rpc PUBLIC vnpu_service
                      PRIVATE vnpu_services gRPC::grpc++_reflection Boost::headers fmt::fmt
                              Threads::Threads)

add_subdirectory(metrics)
