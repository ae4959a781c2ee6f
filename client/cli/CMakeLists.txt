find_package(CLI11 CONFIG REQUIRED)

add_executable(vnpu
  convert.cc
  health.cc
  log.cc
  main.cc
  output.cc
  replay.cc
  run.cc
  serve.cc
  status.cc)
add_executable(vnpu::vnpu ALIAS vnpu)
vnpu_source_target(vnpu)
set_target_properties(vnpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(main.cc PROPERTIES
  COMPILE_DEFINITIONS VNPU_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)  # CLI11 takes long to optimise, and runs once.
target_link_libraries(vnpu PRIVATE
  vnpu::cc vnpu::embed vnpu::exec vnpu::metrics vnpu::redundancy vnpu::rpc vnpu::script vnpu::view
  vnpu::wire vnpu_services CLI11::CLI11 fmt::fmt spdlog::spdlog)

option(VNPU_CC_RUNTIME "With the command, build the library that `vnpu cc` links kernels to" ON)
if(VNPU_CC_RUNTIME)
  add_dependencies(vnpu vnpu_ascendc vnpu_op_host)
endif()
