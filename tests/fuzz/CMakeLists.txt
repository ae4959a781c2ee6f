# fuzz_NAME tries a fixed series of inputs, as a test. With VNPU_SANITIZE, libfuzzer_NAME searches.

add_library(fuzz_seeded_main OBJECT seeded_main.cc)
target_include_directories(fuzz_seeded_main PRIVATE ${PROJECT_SOURCE_DIR})

function(vnpu_fuzzer name library runs)
  add_library(fuzz_${name}_target OBJECT ${name}.cc)
  target_include_directories(fuzz_${name}_target PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(fuzz_${name}_target PRIVATE -O0)
  target_link_libraries(fuzz_${name}_target PUBLIC ${library} vnpu::common)

  add_executable(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_target fuzz_seeded_main)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${runs} ${ARGN})

  if(VNPU_SANITIZE)
    target_compile_options(fuzz_${name}_target PRIVATE -fsanitize=fuzzer-no-link)
    add_executable(libfuzzer_${name} EXCLUDE_FROM_ALL)
    target_link_libraries(libfuzzer_${name} PRIVATE fuzz_${name}_target)
    target_link_options(libfuzzer_${name} PRIVATE -fsanitize=fuzzer -static-libsan)
  endif()
endfunction()

vnpu_fuzzer(instructions vnpu::device 3000)
vnpu_fuzzer(rewriter vnpu::cc 20000 ${CMAKE_CURRENT_SOURCE_DIR}/corpus/rewriter)
vnpu_fuzzer(script vnpu::script 20000 ${PROJECT_SOURCE_DIR}/tests/cases)
