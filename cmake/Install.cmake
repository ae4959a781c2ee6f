# `cmake --install`, the CMake package and the .deb. No installed file depends on where the prefix
# is, so it can be moved. `vnpu cc` finds lib/ and include/ beside its bin/, under just those names.

include(CMakePackageConfigHelpers)

# Adds `target`, and all of our libraries that it links, to the list named `found`.
function(vnpu_collect_libraries target found)
  list(APPEND ${found} ${target})
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "vnpu(::|_)[a-z_]+" links "${links}")
  list(TRANSFORM links REPLACE "::" "_")
  foreach(link ${links})
    if(NOT link IN_LIST ${found})
      vnpu_collect_libraries(${link} ${found})
    endif()
  endforeach()
  set(${found} ${${found}} PARENT_SCOPE)
endfunction()

# The component "command" is all that a server or a script's client needs.
install(TARGETS vnpu EXPORT vnpu RUNTIME DESTINATION bin COMPONENT command)
install(DIRECTORY examples/scripts/ DESTINATION share/vnpu/examples COMPONENT command)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
set(libraries)
vnpu_collect_libraries(vnpu_testing libraries)
install(TARGETS ${libraries} EXPORT vnpu ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY common/include/ client/lib/include/ client/testing/include/ client/embed/include/
        DESTINATION include)
# In a folder of their own, so that they never stand in for a real toolkit's headers.
install(TARGETS vnpu_ascendc EXPORT vnpu LIBRARY DESTINATION lib
        INCLUDES DESTINATION include/vnpu-ascendc include)
install(DIRECTORY client/ascendc/include/ DESTINATION include/vnpu-ascendc)
install(DIRECTORY proto/vnpu DESTINATION share/vnpu/proto)
install(DIRECTORY docs/ DESTINATION share/doc/vnpu OPTIONAL)

write_basic_package_version_file(vnpu-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT vnpu NAMESPACE vnpu:: FILE vnpu-targets.cmake DESTINATION lib/cmake/vnpu)
install(FILES cmake/vnpu-ascendc.cmake cmake/vnpu-config.cmake
              ${PROJECT_BINARY_DIR}/vnpu-config-version.cmake
        DESTINATION lib/cmake/vnpu)

# pyproject.toml asks for this component: all of the above, as an archive in the Python package.
install(CODE "set(build [[${PROJECT_BINARY_DIR}]])\ninclude([[${CMAKE_CURRENT_LIST_DIR}/Wheel.cmake]])"
        COMPONENT wheel EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The vnpu project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs kernels without a card, and finds hangs and races.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For `vnpu cc` and find_package(vnpu). A server needs none of them.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
       clang-19 g++ libboost1.81-dev libclang-rt-19-dev libfmt-dev libgrpc++-dev libprotobuf-dev
       libspdlog-dev protobuf-compiler-grpc)
include(CPack)
