# The vendor's older CMake commands for libraries of kernels. As in its build, kernels see only what
# the ascendc_* commands give them, and none of the folder's options for C++.
include_guard(GLOBAL)

# Defines the library TARGET. Whatever links it can include aclrtlaunch_KERNEL.h and acl/acl.h.
function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" "")
  get_filename_component(toolkit "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." REALPATH)
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.objects")
  file(MAKE_DIRECTORY "${headers}" "${folder}")

  set(options -fPIC "--launch-headers=${headers}" $<IF:$<CONFIG:Debug>,-g,-O2>)
  if(SOC_VERSION)
    list(APPEND options --npu-soc=${SOC_VERSION})
  endif()
  set(objects)
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    list(LENGTH objects number)
    set(object "${folder}/${number}-${name}.o")
    add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d"
      COMMAND "${toolkit}/bin/bisheng" ${options}
              "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},ASCENDC_OPTIONS>>"
              -MD -MF "${object}.d" -o "${object}" -c -x asc "${source}"
      COMMENT "Building Ascend C object ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()

  if(arg_SHARED)
    add_library(${target} SHARED ${objects})
  else()
    add_library(${target} STATIC ${objects})
  endif()
  # As properties, so that the project may use either form of target_link_libraries.
  set(runtime "${toolkit}/lib64/libascendc_runtime.so")
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE CXX LINK_LIBRARIES "${runtime}" INTERFACE_LINK_LIBRARIES "${runtime}"
    INTERFACE_LINK_DIRECTORIES "${toolkit}/lib64")
  target_include_directories(${target} SYSTEM INTERFACE
                             "${headers}" "${toolkit}/include" "${toolkit}/support")
  install(TARGETS ${target} ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

function(ascendc_compile_options target)
  set(options ${ARGN})
  # Host code and kernels share one compilation here.
  list(REMOVE_ITEM options PRIVATE PUBLIC INTERFACE -forward-options-to-host-compiler)
  foreach(option IN LISTS options)
    if(option MATCHES "^SHELL:(.*)")
      separate_arguments(option UNIX_COMMAND "${CMAKE_MATCH_1}")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY ASCENDC_OPTIONS ${option})
  endforeach()
endfunction()

function(ascendc_compile_definitions target)
  set(definitions ${ARGN})
  list(REMOVE_ITEM definitions PRIVATE PUBLIC INTERFACE)
  # A generator expression may give nothing, or a name that has its -D.
  set_property(TARGET ${target} APPEND PROPERTY ASCENDC_OPTIONS
    "$<FILTER:-D$<JOIN:$<FILTER:${definitions},EXCLUDE,^-D>,;-D>,EXCLUDE,^-D$>"
    "$<FILTER:${definitions},INCLUDE,^-D>")
endfunction()

function(ascendc_include_directories target)
  set(folders ${ARGN})
  list(REMOVE_ITEM folders PRIVATE PUBLIC INTERFACE)
  foreach(folder IN LISTS folders)
    if(NOT folder MATCHES "^\\$<")
      get_filename_component(folder "${folder}" ABSOLUTE)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY ASCENDC_OPTIONS "$<$<BOOL:${folder}>:-I${folder}>")
  endforeach()
endfunction()

function(ascendc_fatbin_library target)
  message(FATAL_ERROR "vnpu does not implement ascendc_fatbin_library; use ascendc_library")
endfunction()
