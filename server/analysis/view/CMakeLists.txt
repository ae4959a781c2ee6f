set(scripts dom.js findings.js wait_graph.js layout.js painter.js timeline.js main.js)
list(TRANSFORM scripts PREPEND page/)
set(page_files ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc)
add_custom_command(
  OUTPUT ${page_files}
  COMMAND ${CMAKE_COMMAND} -D PAGE=page/page.html -D STYLE_FILE=page/page.css
          -D "SCRIPT_FILES=${scripts}" -D OUTPUT=${page_files} -P embed_page.cmake
  DEPENDS embed_page.cmake page/page.html page/page.css ${scripts}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Embedding the HTML page"
  VERBATIM)

vnpu_library(view)
target_sources(vnpu_view PRIVATE ${page_files})
vnpu_compile_alone(${page_files})  # Lint does not generate it.
target_link_libraries(vnpu_view PUBLIC vnpu_record PRIVATE vnpu_device fmt::fmt)
