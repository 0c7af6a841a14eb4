// Picks candidates out of code sixteen bytes at a time, which is several times faster than deciding
// at each instruction.
#pragma once

#include "elision/emulator/base/bytes.h"

#include <array>
#include <bit>

namespace elision {

/// An operator works on every lane at once. A comparison fills the lanes where it holds.
using ByteLanes = std::uint8_t __attribute__((vector_size(16)));
using WordLanes = std::uint32_t __attribute__((vector_size(16)));

template <class Lanes>
Lanes lanesAt(const char* bytes) {
  return load<Lanes>({bytes, sizeof(Lanes)}, 0);
}

/// A bit for the first byte of each lane that is filled.
inline std::uint64_t filledLanes(auto lanes) {
  const auto gather = [](std::uint64_t bytes) {
    constexpr std::uint64_t firsts = sizeof lanes[0] == 1 ? 0x8080808080808080 : 0x8000000080;
    return (bytes & firsts) * 0x0002040810204081 >> 56;
  };
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(lanes);
  return gather(low) | gather(high) << 8;
}

/// Visits the offsets from `begin` on that `pick` chooses. That returns `filledLanes` for the
/// sixteen bytes at a pointer, and may look as far again. Zeros follow the code, and it never
/// chooses those.
void forEachCandidate(Bytes code, std::size_t begin, auto pick, auto visit) {
  constexpr std::size_t width = sizeof(ByteLanes);
  constexpr std::size_t batch = 4 * width;
  std::array<char, batch + width> padded;
  for (; begin < code.size(); begin += batch) {
    const char* bytes = &code[begin];
    if (code.size() - begin < padded.size()) {
      padded = {};
      code.copy(padded.data(), padded.size(), begin);
      bytes = padded.data();
    }
    for (std::uint64_t picked = pick(bytes) | pick(bytes + width) << width |
                                pick(bytes + 2 * width) << 2 * width |
                                pick(bytes + 3 * width) << 3 * width;
         picked != 0; picked &= picked - 1)
      visit(begin + std::countr_zero(picked));
  }
}

} // namespace elision
