add_subdirectory(ascendc)
