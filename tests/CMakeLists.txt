# One test program for each folder of tests.
find_package(Catch2 REQUIRED)

elision_layer(tests EXCLUDE "^(runtime_model|emulator|scenarios|tools|page|fuzz|install)/")
target_link_libraries(tests PUBLIC runtime_model Catch2::Catch2 fmt::fmt PRIVATE elision::llvm)
target_compile_definitions(tests PRIVATE ELISION_PROGRAM="$<TARGET_FILE:elision>"
                           ELISION_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising test code takes longer than running it.
target_compile_options(tests PUBLIC -O0)

function(elision_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  string(REPLACE "/" "_" name test_${folder})
  add_executable(${name} ${sources})
  elision_group(${name})
  target_link_libraries(${name} PRIVATE tests ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

elision_tests(runtime_model)
foreach(area assembly listing code machine objc)
  elision_tests(emulator/${area} emulator)
endforeach()
elision_tests(scenarios scenarios)
foreach(area cli objc listing scan page scenarios)
  elision_tests(tools/${area} tools)
  if(TARGET test_tools_${area})
    add_dependencies(test_tools_${area} elision)
  endif()
endforeach()

foreach(folder page fuzz install)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
