# The one shared library that compiled kernels link. It holds the client and the embedded server.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cc kernel/*.cc host/*.cc)
add_library(vnpu_ascendc SHARED headers.cc ${sources})
add_library(vnpu::ascendc ALIAS vnpu_ascendc)
vnpu_source_target(vnpu_ascendc)
target_include_directories(vnpu_ascendc PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>)
target_link_libraries(vnpu_ascendc PRIVATE vnpu::embed vnpu::client vnpu::wire vnpu::common fmt::fmt)
# An instruction's call stack is found by following frame pointers out through the runtime.
target_compile_options(vnpu_ascendc PRIVATE -fno-omit-frame-pointer)
# Its signal and exit handlers must outlive a dlclose, and what it holds is its own affair.
target_link_options(vnpu_ascendc PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL
                    LINKER:-Bsymbolic-functions)

# The layouts in these headers are compiled into programs. So each object carries a digest of them,
# which the runtime compares with its own. The soname stays, for the runtime to load and say so.
set_target_properties(vnpu_ascendc PROPERTIES SOVERSION 1)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h ${PROJECT_SOURCE_DIR}/common/include/*.h)
set(digest ${PROJECT_BINARY_DIR}/include/vnpu-ascendc-digest.h)
add_custom_command(OUTPUT ${digest} DEPENDS digest.cmake ${headers} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DVERSION=${PROJECT_VERSION} -DOUTPUT=${digest}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/digest.cmake)
add_custom_target(vnpu_digest DEPENDS ${digest})
add_dependencies(vnpu_ascendc vnpu_digest)
# It has the keywords of Ascend C as macros, which must reach no other source.
vnpu_compile_alone(headers.cc)
target_include_directories(vnpu_ascendc PRIVATE ${PROJECT_BINARY_DIR}/include)

# Programs of release 0.1.0 ask for a library of this name, which tells them to recompile.
add_library(vnpu_ascendc_0_1 MODULE release_0_1.cc)
vnpu_source_target(vnpu_ascendc_0_1)
target_include_directories(vnpu_ascendc_0_1 PRIVATE ${PROJECT_SOURCE_DIR}/common/include)
target_compile_options(vnpu_ascendc_0_1 PRIVATE -fno-sanitize=all)
target_link_options(vnpu_ascendc_0_1 PRIVATE -fno-sanitize=all LINKER:-z,now)
set_target_properties(vnpu_ascendc_0_1 PROPERTIES
  OUTPUT_NAME vnpu_ascendc SUFFIX .so.0.1.0 LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
add_dependencies(vnpu_ascendc vnpu_ascendc_0_1)

if(VNPU_INSTALL)
  install(FILES ${digest} DESTINATION include COMPONENT development)
  install(TARGETS vnpu_ascendc_0_1 LIBRARY DESTINATION lib COMPONENT development)
endif()

# libbacktrace comes with g++, in a folder that other compilers and linters do not search.
find_program(VNPU_GXX g++ REQUIRED)
execute_process(COMMAND ${VNPU_GXX} -print-file-name= OUTPUT_VARIABLE gcc_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(VNPU_BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include REQUIRED)
find_library(VNPU_BACKTRACE_LIBRARY backtrace HINTS ${gcc_folder} REQUIRED)
set_source_files_properties(support/source_line.cc PROPERTIES
  COMPILE_DEFINITIONS VNPU_BACKTRACE_HEADER="${VNPU_BACKTRACE_HEADER}")
target_link_libraries(vnpu_ascendc PRIVATE ${VNPU_BACKTRACE_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(vnpu_ascendc PRIVATE LINKER:--wrap=dl_iterate_phdr)  # See source_line.cc.

# The build tree has an installation's include/ and lib/, which is where `vnpu cc` looks.
set_target_properties(vnpu_ascendc PROPERTIES
  EXPORT_NAME ascendc
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include/vnpu-ascendc
     SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/common/include/vnpu ${PROJECT_BINARY_DIR}/include/vnpu
     SYMBOLIC)

include(${PROJECT_SOURCE_DIR}/cmake/vnpu-ascendc.cmake)
include(header_aliases.cmake)
