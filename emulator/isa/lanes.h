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

/// Zeros lie beyond the end.
template <class Lanes>
inline Lanes lanesAt(Bytes code, std::size_t offset) {
  if (offset + sizeof(Lanes) <= code.size())
    return load<Lanes>(code, offset);
  Lanes lanes{};
  code.copy(reinterpret_cast<char*>(&lanes), sizeof lanes, offset);
  return lanes;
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

/// Visits the offsets from `begin` on that `pick` chooses. Given an offset in the code, that
/// returns `filledLanes` for the bytes there, and never chooses zeros.
void forEachCandidate(Bytes code, std::size_t begin, auto pick, auto visit) {
  constexpr std::size_t batch = 64;
  for (; begin < code.size(); begin += batch) {
    std::uint64_t picked = 0;
    for (std::size_t at = 0; at < std::min(batch, code.size() - begin); at += sizeof(ByteLanes))
      picked |= pick(begin + at) << at;
    for (; picked != 0; picked &= picked - 1)
      visit(begin + std::countr_zero(picked));
  }
}

} // namespace elision
