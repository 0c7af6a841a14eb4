// A flat hash table whose keys are the addresses of instructions. Neighbouring instructions are
// asked for one after another, so they get neighbouring entries.
#pragma once

#include "elision/runtime_model/code_address.h"

#include <llvm/ADT/DenseMap.h>

/// No Thumb instruction lies at an odd address, so no guest can name the two reserved keys.
template <>
struct llvm::DenseMapInfo<elision::CodeAddress> {
  using Key = elision::CodeAddress;

  static Key getEmptyKey() { return Key(elision::Address{~std::uint64_t{0}}, true); }
  static Key getTombstoneKey() { return getEmptyKey() - 2; }
  static unsigned getHashValue(Key code) { return static_cast<unsigned>(bits(code.address())); }
  static bool isEqual(Key one, Key other) { return one == other; }
};

namespace elision {

template <class Value>
using CodeTable = llvm::DenseMap<CodeAddress, Value>;

} // namespace elision
