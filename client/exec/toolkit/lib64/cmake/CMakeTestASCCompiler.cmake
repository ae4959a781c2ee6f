# CMake needs this file. The compiler comes with it, so a trial build would only cost time.
set(CMAKE_ASC_COMPILER_WORKS 1)
