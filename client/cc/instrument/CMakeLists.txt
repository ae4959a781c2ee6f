# The pass that clang loads. Without LLVM's headers it is left out, and `vnpu cc` drives g++.
find_path(VNPU_LLVM_HEADERS llvm/Passes/PassPlugin.h PATHS /usr/lib/llvm-19/include NO_DEFAULT_PATH)
if(NOT VNPU_LLVM_HEADERS)
  message(STATUS "llvm-19-dev is missing, so vnpu cc will not be able to use clang")
  return()
endif()

# It links no library: LLVM's symbols come from the clang that loads it, and so would a sanitizer's.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
add_library(vnpu_instrument MODULE plugin.cc raw_accesses.cc)
vnpu_source_target(vnpu_instrument)
target_include_directories(vnpu_instrument SYSTEM PRIVATE ${VNPU_LLVM_HEADERS})
target_compile_options(vnpu_instrument PRIVATE -O1 -DNDEBUG)
set_target_properties(vnpu_instrument PROPERTIES
  LINK_LIBRARIES "" PREFIX "" OUTPUT_NAME instrument-clang-19
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/vnpu>)
add_dependencies(vnpu_ascendc vnpu_instrument)

if(VNPU_INSTALL)
  install(TARGETS vnpu_instrument LIBRARY DESTINATION lib/vnpu COMPONENT development)
endif()
