# One build serves both ./dev test-sanitize and ./dev fuzz. The test preset keeps ASan's quarantine
# small, because some tests bound the server's memory.

# Debian's gRPC and Protocol Buffers are built with NDEBUG, and their headers must agree with them.
add_compile_options(-DNDEBUG -D_GLIBCXX_ASSERTIONS -gline-tables-only -fsanitize=address,undefined
                    -fno-sanitize-recover=all)
# The runtime is a shared library, so that g++ can link kernels with it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib/linux
                OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_folder})

function(vnpu_adapt_to_sanitizers)
  # Optimising instrumented code takes long, and pays only for the loops over bytes.
  foreach(name common compute)
    target_compile_options(vnpu_${name} PRIVATE -O1)
  endforeach()
  foreach(name cc check common compute device script)
    target_compile_options(vnpu_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  target_compile_definitions(vnpu_device PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  target_compile_definitions(vnpu_cc PRIVATE
    VNPU_SANITIZER_RUNTIME="${runtime_folder}/libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so")
endfunction()
cmake_language(DEFER CALL vnpu_adapt_to_sanitizers)
