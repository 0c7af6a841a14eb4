find_package(tomlplusplus REQUIRED)

elision_layer(scenarios)
target_link_libraries(scenarios PUBLIC emulator PRIVATE fmt::fmt tomlplusplus::tomlplusplus elision::llvm)
elision_embed(scenarios catalogFiles ${CMAKE_CURRENT_SOURCE_DIR}/catalog *.toml *.s *.m)
