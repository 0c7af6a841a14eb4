// A Mach-O object file, checked and taken apart. LLVM reads the container.
#pragma once

#include "elision/emulator/isa/fixup.h"
#include "elision/emulator/unit.h"

namespace elision {

struct ObjectSection {
  std::string segment;
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  /// Empty if it is all zeros.
  std::string_view content;
  std::vector<Relocation> relocations;
  /// For a section of pointers, the symbol of each. Nothing for one that is filled in already.
  std::vector<std::optional<std::uint32_t>> pointerSymbols;
  bool isCode = false;
  /// Debug and unwind information is of no use to a running program.
  bool isLoaded = true;
};

struct ObjectSymbol {
  enum class Kind : std::uint8_t { Debug, Undefined, Common, Absolute, Defined };

  std::string_view name;
  Kind kind = Kind::Debug;
  /// An address in the object, or the size of a common symbol.
  std::uint64_t value = 0;
  /// Of a common symbol.
  std::uint64_t alignment = 1;
  /// The name under which other objects know an undefined symbol, if it has one.
  std::string_view alias;
  /// An index into `sections`.
  std::size_t section = 0;
  bool external = false;
  bool weak = false;
  bool thumb = false;
};

/// It refers to the bytes that it was read from.
struct ObjectFile {
  Target target = Target::Arm64;
  std::vector<ObjectSection> sections;
  std::vector<ObjectSymbol> symbols;
};

/// Whether bytes begin as a Mach-O file or an archive of any kind does.
bool looksLikeBinary(std::string_view bytes);

/// Throws InputError.
ObjectFile parseObject(const std::string& path, std::string_view bytes);

} // namespace elision
