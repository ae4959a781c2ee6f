# find_package(ASC) reads this. It lets project() and enable_language() find the language ASC.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
