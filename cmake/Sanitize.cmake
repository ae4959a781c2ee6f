# One build serves both ./dev test-sanitize and ./dev fuzz.

# Debian's gRPC and Protocol Buffers are built with NDEBUG, and their headers must agree with them.
add_compile_options(-DNDEBUG -D_GLIBCXX_ASSERTIONS -gline-tables-only -fsanitize=address,undefined
                    -fno-sanitize-recover=all)
# The runtime is a shared library, because kernels that g++ links load it through vnpu's own.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib/linux
                OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_folder})

# Optimising instrumented code takes long, and pays only for the loops over bytes.
function(vnpu_instrument_for_fuzzing)
  foreach(name common compute)
    target_compile_options(vnpu_${name} PRIVATE -O1)
  endforeach()
  foreach(name cc check common compute device script)
    target_compile_options(vnpu_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  target_compile_definitions(vnpu_device PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endfunction()
cmake_language(DEFER CALL vnpu_instrument_for_fuzzing)
