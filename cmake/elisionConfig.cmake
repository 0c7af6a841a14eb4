# find_package(elision) gives elision::runtime_model and elision::emulator.
set(elision_default_unicorn_root ${CMAKE_CURRENT_LIST_DIR}/bundled)
set(elision_default_capstone_root ${CMAKE_CURRENT_LIST_DIR}/bundled)
# LLVM's package tests for its own dependencies in C.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/elisionTargets.cmake)
