# A project of its own, which uses an installed elision.
cmake_minimum_required(VERSION 3.25)
project(marker_test LANGUAGES CXX)

find_package(elision 1.0 REQUIRED)
find_package(Catch2 REQUIRED)

add_executable(marker_test marker_test.cpp)
target_link_libraries(marker_test PRIVATE elision::emulator Catch2::Catch2)
