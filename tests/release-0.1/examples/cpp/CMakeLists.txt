# A project of its own that uses vnpu: an installed one, or with -DVNPU_GIT=URL a fetched one.
cmake_minimum_required(VERSION 3.25)
project(handoff LANGUAGES CXX)

if(VNPU_GIT)
  include(FetchContent)
  FetchContent_Declare(vnpu GIT_REPOSITORY ${VNPU_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(vnpu)
elseif(NOT TARGET vnpu::embed)
  find_package(vnpu 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(handoff handoff.cc)
target_link_libraries(handoff PRIVATE vnpu::embed)

add_executable(kernel_test kernel_test.cc)
target_link_libraries(kernel_test PRIVATE vnpu::testing GTest::gmock_main)

enable_testing()
add_test(NAME kernel_test COMMAND kernel_test)
