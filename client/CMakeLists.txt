add_subdirectory(ascendc)
add_subdirectory(cc)
