vnpu_library(exec)
target_link_libraries(vnpu_exec PRIVATE vnpu::cc vnpu::client vnpu::common fmt::fmt)

# The folder that `vnpu exec` offers as the vendor's toolkit: the files of toolkit/, and links in
# the places where build files look. Links are relative, so that it works wherever it is installed.
set(toolkit ${PROJECT_BINARY_DIR}/lib/vnpu/toolkit)
set(root ../../..)

file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/toolkit CONFIGURE_DEPENDS toolkit/*)
foreach(file ${files})
  configure_file(toolkit/${file} ${toolkit}/${file} COPYONLY)
endforeach()

# Both paths are from the top of the toolkit.
function(toolkit_link name target)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${toolkit}/${folder})
  string(REGEX REPLACE "[^/]+/" "../" up ${name})
  string(REGEX REPLACE "[^/]+$" ${target} path ${up})
  file(REMOVE ${toolkit}/${name})
  file(CREATE_LINK ${path} ${toolkit}/${name} SYMBOLIC)
endfunction()

toolkit_link(include ${root}/include/vnpu-ascendc)
toolkit_link(python/site-packages ../python)
toolkit_link(support/acl include/acl)  # For the headers of torch_npu.
toolkit_link(support/vnpu ${root}/include/vnpu)
toolkit_link(support/vnpu-ascendc-digest.h ${root}/include/vnpu-ascendc-digest.h)

include(${PROJECT_SOURCE_DIR}/cmake/VendorLibraries.cmake)
get_target_property(version vnpu_ascendc SOVERSION)
set(runtime libvnpu_ascendc.so.${version})
toolkit_link(lib64/${runtime} ${root}/lib/${runtime})
foreach(library ${VNPU_VENDOR_LIBRARIES})
  toolkit_link(lib64/lib${library}.so lib64/${runtime})
endforeach()

toolkit_link(bin/ccec bin/bisheng)
toolkit_link(bin/setenv.bash set_env.sh)
toolkit_link(compiler/tikcpp tools/tikcpp)
set(machine ${CMAKE_SYSTEM_PROCESSOR}-linux)
foreach(folder compiler tools ${machine})
  toolkit_link(${folder}/ccec_compiler/bin bin)
endforeach()
foreach(folder runtime ${machine})
  toolkit_link(${folder}/include include)
  toolkit_link(${folder}/lib64 lib64)
endforeach()

if(VNPU_INSTALL)
  install(DIRECTORY ${toolkit} DESTINATION lib/vnpu USE_SOURCE_PERMISSIONS COMPONENT development)
endif()
