// From units to the images of one process: placed, linked and bound to each other.
#pragma once

#include "elision/emulator/loader/linker.h"

#include <deque>

namespace elision {

inline constexpr std::size_t maxImages = 256;

/// A linked file is an image. Other units form one for each value of `Unit::image`. Images come in
/// the order of their first units, so the first is the program. Throws InputError.
std::deque<Image> loadImages(std::span<const Unit> units, const LinkOptions& options,
                             Imports& imports);

/// As dyld initialises them: each after the libraries that it names, and otherwise the last first.
std::vector<const Image*> initialisationOrder(const std::deque<Image>& images);

} // namespace elision
