# The build of ./dev test-threads. Sanitize.cmake explains the options that they share.

add_compile_options(-DNDEBUG -gline-tables-only -fsanitize=thread)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib/linux
                OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(-fsanitize=thread -shared-libsan LINKER:-rpath,${runtime_folder})
# From tests/sanitize. As an option too, since it must come before gRPC.
link_libraries($<BUILD_INTERFACE:vnpu_grpc_order>)
add_link_options($<TARGET_FILE:vnpu_grpc_order>)

function(vnpu_adapt_to_thread_sanitizer)
  foreach(name common compute)
    target_compile_options(vnpu_${name} PRIVATE -O1)
  endforeach()
  target_compile_definitions(vnpu_cc PRIVATE
    VNPU_SANITIZER_RUNTIME="${runtime_folder}/libclang_rt.tsan-${CMAKE_SYSTEM_PROCESSOR}.so")
  # Its hooks have the sanitizer's own names, so only clang can compile kernels for this build.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/client/ascendc/kernel/gxx_hooks.cc
                              TARGET_DIRECTORY vnpu_ascendc PROPERTIES HEADER_FILE_ONLY ON)
endfunction()
cmake_language(DEFER CALL vnpu_adapt_to_thread_sanitizer)
