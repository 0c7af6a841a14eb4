# find_package(elision) gives elision::runtime_model and elision::emulator.
foreach(elision_library unicorn capstone)
  if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/bundled/include/${elision_library})
    set(elision_default_${elision_library}_root ${CMAKE_CURRENT_LIST_DIR}/bundled)
  endif()
endforeach()
# LLVM's package tests for its own dependencies in C.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/elisionTargets.cmake)
