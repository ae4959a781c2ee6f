# Joins the page's files, and writes them as C++ strings.
# cmake -D PAGE=page.html -D STYLE_FILE=page.css -D "SCRIPT_FILES=a.js;b.js" -D OUTPUT=x.cc -P ...

file(READ ${PAGE} page)
file(READ ${STYLE_FILE} STYLE)
foreach(file ${SCRIPT_FILES})
  file(READ ${file} text)
  string(APPEND SCRIPT "${text}\n")
endforeach()

# The run's data goes between two strings.
set(RUN ")page\";\nconst std::string_view vnpu::view::kPageTail = R\"page(")
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include \"server/analysis/view/page.h\"\n"
                     "const std::string_view vnpu::view::kPageHead = R\"page(${page})page\";\n")
