#pragma once

#include <algorithm>
#include <vector>

namespace elision {

/// A table of thousands is most often that of a long loop, and each doubling would copy it into
/// fresh pages. So from there it grows sixteenfold, which costs only address space.
template <class Item>
void makeRoomForOne(std::vector<Item>& table, std::size_t most) {
  constexpr std::size_t large = std::size_t{1} << 13;
  if (table.size() == table.capacity() && table.size() >= large)
    table.reserve(std::min(most, 16 * table.size()));
}

} // namespace elision
