elision_layer(emulator)
target_link_libraries(emulator PUBLIC runtime_model
                      PRIVATE fmt::fmt elision::llvm elision::unicorn elision::capstone)
elision_embed(emulator guestHeaders ${CMAKE_CURRENT_SOURCE_DIR}/source/include *.h)
