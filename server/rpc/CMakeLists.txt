vnpu_library(rpc)
set_source_files_properties(directory.cc PROPERTIES
                            COMPILE_DEFINITIONS VNPU_VERSION="${PROJECT_VERSION}")
target_link_libraries(vnpu_rpc PUBLIC vnpu_common
                      PRIVATE vnpu_redundancy vnpu_view vnpu_services gRPC::grpc++_reflection Boost::headers
                              fmt::fmt spdlog::spdlog Threads::Threads)
