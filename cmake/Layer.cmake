# elision_layer(NAME [EXCLUDE regex]) makes a library of every .cpp file below the current folder.
#
# Headers are included as "elision/NAME/file.h". Each layer has an include root of its own that
# holds one link to its folder, so including a layer that is not linked fails to compile.
function(elision_layer name)
  cmake_parse_arguments(ARG "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${ARG_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources})
  add_library(elision::${name} ALIAS ${name})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/elision)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/elision/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${root}> $<INSTALL_INTERFACE:include>)
  target_compile_features(${name} PUBLIC cxx_std_20)
endfunction()
