# find_package(vnpu) reads this. docs/installation.md lists the targets.

include(CMakeFindDependencyMacro)
find_dependency(ZLIB)
find_dependency(Threads)
find_dependency(OpenSSL)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
find_dependency(Boost 1.81 CONFIG)
find_dependency(fmt CONFIG)
find_dependency(spdlog CONFIG)

include(${CMAKE_CURRENT_LIST_DIR}/vnpu-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/vnpu-ascendc.cmake)
