# vnpu_ascendc(TARGET [NPU_ARCH arch] [AUTO_SYNC on|off]) builds the C++ and .asc sources of an
# existing target as `vnpu cc` would, and links it with the runtime. Call it in the folder that
# defines the target, after giving the target its sources.
function(vnpu_ascendc target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NPU_ARCH;AUTO_SYNC" "")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: vnpu_ascendc(TARGET [NPU_ARCH arch] [AUTO_SYNC on|off])")
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
    message(FATAL_ERROR "vnpu_ascendc needs g++ or clang, not '${CMAKE_CXX_COMPILER}'")
  endif()

  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.(asc|cce)$")
  if(sources)
    set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()

  set(launcher $<TARGET_FILE:vnpu::vnpu> cc)
  if(DEFINED arg_NPU_ARCH)
    list(APPEND launcher --npu-arch=${arg_NPU_ARCH})
  endif()
  if(DEFINED arg_AUTO_SYNC)
    list(APPEND launcher --cce-auto-sync=$<IF:$<BOOL:${arg_AUTO_SYNC}>,on,off>)
  endif()
  # CMake puts the compiler's path after the launcher.
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER ${launcher} --compiler)
  add_dependencies(${target} vnpu::vnpu)
  # As properties, so that the project may use either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES vnpu::ascendc)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES vnpu::ascendc)
endfunction()
