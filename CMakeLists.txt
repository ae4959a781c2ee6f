cmake_minimum_required(VERSION 3.25)
project(vnpu VERSION 0.2.0 DESCRIPTION "A shared virtual Ascend NPU" LANGUAGES C CXX)

option(VNPU_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(VNPU_WERROR "Treat warnings in vnpu's own source as errors" OFF)
option(VNPU_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(VNPU_SANITIZE "Build with ASan, UBSan and libFuzzer; needs Clang" OFF)

include(cmake/Toolchain.cmake)
if(VNPU_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(server)
add_subdirectory(client)

if(VNPU_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/cpp)
endif()

if(VNPU_INSTALL)
  include(cmake/Install.cmake)
endif()
