# A project of its own, for an installed vnpu: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(ascendc_examples CXX)

find_package(vnpu REQUIRED)

foreach(example add matmul relay)
  add_executable(${example} ${example}.asc)
  vnpu_ascendc(${example} NPU_ARCH dav-2201)
endforeach()
