# Each test_*.py is one test of ctest's, which `run` starts.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM name)
  add_test(NAME python_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python_${name} PROPERTIES ENVIRONMENT VNPU_BUILD=${PROJECT_BINARY_DIR}
                       SKIP_RETURN_CODE 77)
endforeach()
