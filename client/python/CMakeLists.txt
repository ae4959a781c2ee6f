# The packages that `vnpu exec` puts on PYTHONPATH. The build tree links to their sources.
set(folder lib/vnpu/python)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
file(GLOB markers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */__init__.py)
foreach(marker ${markers})
  cmake_path(GET marker PARENT_PATH package)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${package} ${PROJECT_BINARY_DIR}/${folder}/${package}
       SYMBOLIC)
  if(VNPU_INSTALL)
    install(DIRECTORY ${package} DESTINATION ${folder} COMPONENT development
            PATTERN __pycache__ EXCLUDE)
  endif()
endforeach()
