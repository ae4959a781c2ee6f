# What `vnpu exec` puts on PYTHONPATH. The build tree links to the sources.
set(folder lib/vnpu/python)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
     *.py */__init__.py *.dist-info)
list(TRANSFORM entries REPLACE "/__init__.py$" "")
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${PROJECT_BINARY_DIR}/${folder}/${entry}
       SYMBOLIC)
endforeach()

if(VNPU_INSTALL)
  install(DIRECTORY ./ DESTINATION ${folder} COMPONENT development
          PATTERN __pycache__ EXCLUDE REGEX "client/python/+CMakeLists.txt$" EXCLUDE)
endif()
