add_subdirectory(lib)
add_subdirectory(ascendc)
add_subdirectory(cc)
