// The rows of a file's tables of symbols and relocations, decoded as they are asked for.
#include "elision/emulator/macho/macho.h"

#include <llvm/BinaryFormat/MachO.h>

namespace elision::macho {
namespace {

using namespace llvm::MachO;

Symbol::Kind symbolKind(std::uint8_t type, std::uint64_t value) {
  switch (type & (N_STAB | N_TYPE)) {
  case N_SECT: return Symbol::Kind::InSection;
  case N_UNDF: return value == 0 ? Symbol::Kind::Undefined : Symbol::Kind::Common;
  case N_ABS: return Symbol::Kind::Absolute;
  case N_INDR: return Symbol::Kind::Alias;
  default: return Symbol::Kind::Other;
  }
}

Relocation decodeRelocation(any_relocation_info raw, bool mayScatter) {
  const auto narrow = [](std::uint32_t value) { return static_cast<std::uint8_t>(value); };
  if (mayScatter && (raw.r_word0 & R_SCATTERED) != 0)
    return {.offset = raw.r_word0 & 0xffffff,
            .referent = raw.r_word1,
            .type = narrow(raw.r_word0 >> 24 & 0xf),
            .length = narrow(raw.r_word0 >> 28 & 3),
            .pcRelative = (raw.r_word0 >> 30 & 1) != 0,
            .scattered = true};
  return {.offset = raw.r_word0,
          .referent = raw.r_word1 & 0xffffff,
          .type = narrow(raw.r_word1 >> 28),
          .length = narrow(raw.r_word1 >> 25 & 3),
          .pcRelative = (raw.r_word1 >> 24 & 1) != 0,
          .external = (raw.r_word1 >> 27 & 1) != 0};
}

} // namespace

std::optional<std::uint32_t> Section::entrySymbol(std::size_t index) const {
  const auto symbol = load<std::uint32_t>(entrySymbols, index * 4);
  const bool isFilledIn = (symbol & (INDIRECT_SYMBOL_LOCAL | INDIRECT_SYMBOL_ABS)) != 0;
  return isFilledIn ? std::nullopt : std::optional(symbol);
}

std::size_t File::symbolCount() const {
  return pointerSize() == 8 ? symbols.size() / sizeof(nlist_64) : symbols.size() / sizeof(nlist);
}

Symbol File::symbol(std::size_t index) const {
  const bool wide = pointerSize() == 8;
  const std::size_t offset = index * (wide ? sizeof(nlist_64) : sizeof(nlist));
  const auto entry = load<nlist>(symbols, offset);
  const std::uint64_t value = wide ? load<nlist_64>(symbols, offset).n_value : entry.n_value;
  const Symbol::Kind what = symbolKind(entry.n_type, value);
  const bool isHere = what == Symbol::Kind::InSection;
  return {.kind = what,
          .external = (entry.n_type & N_EXT) != 0,
          .weak = (entry.n_desc & (isHere ? N_WEAK_DEF : N_WEAK_REF)) != 0,
          .thumb = isHere && target == Target::Arm && (entry.n_desc & N_ARM_THUMB_DEF) != 0,
          .section = static_cast<std::uint8_t>(entry.n_sect - 1),
          .alignment = GET_COMM_ALIGN(entry.n_desc),
          .nameOffset = entry.n_strx,
          .value = value};
}

void File::forEachSymbol(Symbol::Kind wanted,
                         const std::function<void(std::uint32_t, const Symbol&)>& visit) const {
  const std::size_t rowSize = pointerSize() == 8 ? sizeof(nlist_64) : sizeof(nlist);
  for (std::size_t index = 0, count = symbolCount(); index < count; ++index) {
    // Most rows are ruled out by their type, without being decoded.
    const std::uint8_t type = load<nlist>(symbols, index * rowSize).n_type;
    if ((type & N_STAB) != 0 || (symbolKind(type, 0) != wanted && symbolKind(type, 1) != wanted))
      continue;
    if (const Symbol found = symbol(index); found.kind == wanted)
      visit(static_cast<std::uint32_t>(index), found);
  }
}

std::string_view File::symbolName(std::uint32_t nameOffset) const {
  const std::string_view name = spelling(nameOffset);
  return name.starts_with('_') ? name.substr(1) : name;
}

const Section* File::findSection(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

std::uint64_t File::sizeOf(std::string_view sectionName) const {
  std::uint64_t size = 0;
  for (const Section& candidate : sections)
    size += candidate.name == sectionName ? candidate.bytes.size() : 0;
  return size;
}

std::vector<Relocation> File::relocations(const Section& section) const {
  std::vector<Relocation> records;
  records.reserve(section.relocations.size() / sizeof(any_relocation_info));
  for (std::size_t row = 0; row < section.relocations.size(); row += sizeof(any_relocation_info))
    records.push_back(
        decodeRelocation(load<any_relocation_info>(section.relocations, row), pointerSize() == 4));
  return records;
}

std::vector<Address> File::thumbPlaces() const {
  std::vector<Address> places;
  for (const Section& section : sections)
    if (target == Target::Arm && section.kind == Section::Kind::Code)
      for (const Relocation& record : relocations(section))
        if (record.type == ARM_THUMB_RELOC_BR22)
          places.push_back(section.range.begin + record.offset);
  return places;
}

Target File::exactTarget() const {
  bool hasThumb = thumbByDefault && !isObject();
  for (std::size_t index = 0; target == Target::Arm && index < symbolCount(); ++index)
    hasThumb = hasThumb || symbol(index).thumb;
  return hasThumb ? Target::Thumb : target;
}

} // namespace elision::macho
