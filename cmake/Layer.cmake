# elision_group(TARGET) compiles the files of each folder as one translation unit. Parsing the
# libraries' headers once a folder, not once a file, is what keeps a build and its checks short. It
# also lets the files that a handshake runs through inline into each other.
function(elision_group target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ELISION_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${folder}")
  endforeach()
endfunction()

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
  elision_group(${name})
  add_library(elision::${name} ALIAS ${name})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/elision)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/elision/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${root}> $<INSTALL_INTERFACE:include>)
  target_compile_features(${name} PUBLIC cxx_std_20)
endfunction()
