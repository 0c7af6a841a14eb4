// An executable or a library, whether it came linked or was linked here: where its parts are in
// guest memory.
#pragma once

#include "elision/emulator/unit.h"

#include <map>
#include <memory>

namespace elision {

namespace macho {
struct File;
} // namespace macho

struct LoadedSection {
  std::string name;
  AddressRange range;
  /// Which unit it came from, and where it was in that unit's object.
  std::size_t unit = 0;
  std::uint64_t objectAddress = 0;
  bool isCode = false;
};

struct Symbol {
  /// As the object spells it, with any underscore.
  std::string name;
  bool thumb = false;
};

/// What a process maps. Code can be read and run, and all else read and written.
struct Segment {
  AddressRange range;
  /// Its first bytes. Zeros follow.
  std::string_view content;
  bool isCode = false;
  /// Keeps `content` alive.
  std::shared_ptr<const void> owner;
};

struct ImportedSymbol {
  /// Without its underscore.
  std::string_view name;
  bool weak = false;
};

/// A stub or a pointer that leads to an import.
struct ImportSlot {
  enum class Kind : std::uint8_t { Stub, Pointer, LazyPointer };

  Address address{};
  /// An index into `Image::imports`.
  std::uint32_t import = 0;
  Kind kind = Kind::Stub;
};

/// It refers to the bytes that it was made from.
struct Image {
  /// In order of address within code, and within data.
  std::vector<LoadedSection> sections;
  /// The program's symbols and stubs, by their addresses .
  std::map<Address, Symbol> symbols;
  /// A pointer to each symbol. Of two symbols with one name, the external or else the first.
  std::map<std::string, Address, std::less<>> addresses;
  AddressRange stubs;
  /// Pointers that the linker made for imports, which hold nothing of the program's.
  AddressRange pointers;
  std::uint64_t textBytes = 0;
  std::uint64_t stubBytes = 0;
  std::vector<Segment> segments;
  /// Null for an image that was linked here from units.
  std::shared_ptr<const macho::File> file;
  /// What `file` imports, and through what.
  std::vector<ImportedSymbol> imports;
  std::vector<ImportSlot> importSlots;
  /// How far it lies from where it was linked for. Reports show addresses without this.
  std::uint64_t slide = 0;
  /// The first of the units that it was made from.
  std::size_t unit = 0;
  /// Where an executable starts. Null if the file does not say.
  Address main{};
  /// The functions that run before that, in their order.
  std::vector<Address> initialisers;
  /// What each thread's own variables start as.
  AddressRange threadData;
  /// The functions that it interposes, each with its replacement.
  std::map<Address, Address> replacements;

  bool holds(Address address) const {
    return std::ranges::any_of(
        segments, [&](const Segment& segment) { return segment.range.contains(address); });
  }

  /// From `address` to the end of the content of its segment, as it is at launch.
  std::string_view bytesFrom(Address address) const {
    for (const Segment& segment : segments)
      if (AddressRange{segment.range.begin, segment.content.size()}.contains(address))
        return segment.content.substr(address - segment.range.begin);
    return {};
  }

  const LoadedSection* sectionAt(Address address) const {
    for (const LoadedSection& section : sections)
      if (section.range.contains(address))
        return &section;
    return nullptr;
  }
};

/// A C name for a symbol: "_main" is "main". A method's name has no underscore to lose.
inline std::string_view withoutUnderscore(std::string_view symbol) {
  return symbol.substr(symbol.starts_with('_') || symbol.starts_with('\1') ? 1 : 0);
}

} // namespace elision
