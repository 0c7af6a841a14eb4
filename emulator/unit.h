// Every input, whatever it was, reaches the loader as a unit: a Mach-O file and what is known of
// the text that it came from.
#pragma once

#include "elision/runtime_model/target.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace elision {

class Declarations;

enum class Origin : std::uint8_t {
  Assembly, ///< Written for an assembler.
  Listing,  ///< Pasted from a tool or an article: it refers to memory that it does not define.
  Object,
  Source,
  Linked, ///< An executable or a library, which is an image by itself.
};

/// The user's line that one or more instructions came from.
struct UnitLine {
  /// Where its first instruction is, as an address within the object, and how far they reach.
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  /// Counted from 1 in the file as the user saved it.
  std::uint32_t number = 0;
  /// The instruction as the user wrote it, with its comment but without address and bytes.
  std::string text;
  /// The address that a listing gives it.
  std::optional<Address> shownAddress;
  bool thumb = false;
  /// Not the user's: the reader added it, as filler for a gap or as a way out.
  bool added = false;
  /// A debugger's `->` stands on it, so the process came this way.
  bool current = false;
  /// It calls an accept, or jumps to one.
  bool accept = false;
};

struct Unit {
  /// As reports name it.
  std::string path;
  Origin origin = Origin::Object;
  Target target = Target::Arm64;
  /// The bytes of a Mach-O file for one processor.
  std::string object;
  /// Sorted by offset. Empty unless the unit was made from assembly or a listing.
  std::vector<UnitLine> lines;
  /// The instruction where a run begins has no function's label and starts no prologue.
  bool fragment = false;
  /// What the reader assumed or left out, a sentence each, for the report.
  std::vector<std::string> notes;
  /// The text that a compiler was given.
  std::string source;
  /// Units with the same number are linked into one image.
  unsigned image = 0;
  /// Its definitions yield to those of other units, as a member of a static library's do.
  bool fromArchive = false;
  /// The index in `lines` where a run begins that has neither an entry nor a `main`: a caller may
  /// stand below its callee. If there is none, it begins at the user's first instruction.
  std::optional<std::size_t> start;
  /// It was pasted from a debugger, so its lazy pointers count as bound.
  bool live = false;
  /// What its source declares of its callees. Null unless it was compiled from source.
  std::shared_ptr<const Declarations> declarations{};
  /// Its source had no `main`, and elision wrote one around it.
  bool hasAddedMain = false;

  /// The line that covers an address within the object, if one does.
  const UnitLine* lineAt(std::uint64_t offset) const {
    const auto after = std::ranges::upper_bound(lines, offset, {}, &UnitLine::offset);
    if (after == lines.begin() || offset - after[-1].offset >= after[-1].size)
      return nullptr;
    return &after[-1];
  }
};

} // namespace elision
