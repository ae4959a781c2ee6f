# Each test_*.py is one test of ctest's. The fixtures are in ../conftest.py.

# Debian's packages are for Debian's Python, which need not be the first on PATH.
find_program(VNPU_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/vnpu/v1/*.proto)
set(stubs ${PROJECT_BINARY_DIR}/python)
add_custom_command(
  OUTPUT ${stubs}/vnpu/v1/npu_pb2.py
  COMMAND ${CMAKE_COMMAND} -E make_directory ${stubs}
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --python_out=${stubs} --grpc_out=${stubs}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_python_plugin> ${protos}
  DEPENDS ${protos}
  COMMENT "Generating Python stubs")
add_custom_target(python_stubs ALL DEPENDS ${stubs}/vnpu/v1/npu_pb2.py)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM name)
  add_test(NAME ${name} COMMAND ${VNPU_PYTHON} -B -m pytest -q -rs ${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT VNPU_BUILD=${PROJECT_BINARY_DIR})
endforeach()
