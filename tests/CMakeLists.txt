find_package(GTest CONFIG REQUIRED)

# vnpu_test(NAME SOURCES files... LIBRARIES targets...) defines one GoogleTest program.
function(vnpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Optimising a test costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock_main fmt::fmt)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_subdirectory(unit)
add_subdirectory(service)
add_subdirectory(client)
add_subdirectory(fuzz)
add_subdirectory(sanitize)
add_subdirectory(integration)
# A sanitized runtime cannot be loaded into a plain Python.
if(NOT VNPU_SANITIZE AND NOT VNPU_SANITIZE_THREADS)
  add_subdirectory(python)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
