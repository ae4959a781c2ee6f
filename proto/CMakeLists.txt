# Messages and services are separate libraries, so that the device model never links gRPC.

function(vnpu_generate_library name suffix)
  set(sources)
  foreach(proto ${ARGN})
    string(REPLACE ".proto" "${suffix}" stem ${CMAKE_CURRENT_BINARY_DIR}/${proto})
    if(suffix STREQUAL ".pb")
      set(generator --cpp_out=${CMAKE_CURRENT_BINARY_DIR})
    else()
      set(generator --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
                    --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} ${generator} ${proto}
      DEPENDS ${ARGN}
      COMMENT "Generating ${proto} (${suffix})")
    list(APPEND sources ${stem}.cc)
  endforeach()
  add_library(vnpu_${name} STATIC ${sources})
  set_target_properties(vnpu_${name} PROPERTIES EXPORT_NAME ${name} UNITY_BUILD OFF)
  target_include_directories(vnpu_${name} SYSTEM
                             PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
endfunction()

vnpu_generate_library(messages .pb
  grpc/health/v1/health.proto
  vnpu/v1/device.proto
  vnpu/v1/instruction.proto
  vnpu/v1/npu.proto
  vnpu/v1/recording.proto
  vnpu/v1/report.proto)
target_link_libraries(vnpu_messages PUBLIC protobuf::libprotobuf)

vnpu_generate_library(services .grpc.pb grpc/health/v1/health.proto vnpu/v1/npu.proto)
target_link_libraries(vnpu_services PUBLIC vnpu_messages gRPC::grpc++)
