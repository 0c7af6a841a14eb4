#include "elision/emulator/loader/file_image.h"

#include "elision/emulator/loader/placement.h"

#include <fmt/format.h>

namespace elision {
namespace {

using SectionKind = macho::Section::Kind;

/// The indirect symbol table names each stub and pointer, under classic binding and chained fixups
/// alike.
void listImports(const macho::File& file, Image& image) {
  // The index of each import's symbol.
  std::vector<std::uint32_t> symbols;
  file.forEachSymbol(
      macho::Symbol::Kind::Undefined, [&](std::uint32_t index, const macho::Symbol& symbol) {
        if (symbol.nameOffset >= file.strings.size())
          throwDamaged(fmt::format("the name of symbol {} is outside the string table", index));
        symbols.push_back(index);
        image.imports.push_back({file.symbolName(symbol.nameOffset), symbol.weak});
      });
  const auto find = [&](std::uint32_t symbol) {
    // A linker puts them in one run.
    const bool isRun = !symbols.empty() && symbols.back() - symbols.front() + 1 == symbols.size();
    return isRun ? symbols.begin() +
                       std::min<std::ptrdiff_t>(symbol - symbols.front(), std::ssize(symbols))
                 : std::ranges::lower_bound(symbols, symbol);
  };
  for (const macho::Section& section : file.sections) {
    const auto kind = section.kind == SectionKind::Stubs      ? ImportSlot::Kind::Stub
                      : section.kind == SectionKind::Pointers ? ImportSlot::Kind::Pointer
                                                              : ImportSlot::Kind::LazyPointer;
    for (std::size_t index = 0; index < section.entryCount(); ++index)
      if (const auto symbol = section.entrySymbol(index))
        if (const auto found = find(*symbol); found != symbols.end() && *found == *symbol)
          image.importSlots.push_back(
              {section.range.begin + image.slide + index * section.entrySize,
               static_cast<std::uint32_t>(found - symbols.begin()), kind});
  }
}

/// The first section of a kind, with those of the kinds up to `last` that lie next to it.
AddressRange runOf(const macho::File& file, SectionKind kind, SectionKind first, SectionKind last) {
  const auto belongs = [&](const macho::Section& section) {
    return section.kind >= first && section.kind <= last;
  };
  auto begin = std::ranges::find(file.sections, kind, &macho::Section::kind);
  if (begin == file.sections.end())
    return {};
  auto back = begin;
  while (begin != file.sections.begin() && belongs(begin[-1]) &&
         begin[-1].segment == begin->segment)
    --begin;
  while (back + 1 != file.sections.end() && belongs(back[1]) && back[1].segment == back->segment)
    ++back;
  return {begin->range.begin,
          static_cast<std::uint64_t>(std::max(back->range.end(), begin->range.end()) -
                                     begin->range.begin)};
}

void listSections(const macho::File& file, Image& image) {
  for (const macho::Section& section : file.sections) {
    const AddressRange range{section.range.begin + image.slide, section.range.size};
    if (!section.isLoaded || range.size == 0)
      continue;
    if (section.kind == SectionKind::Code)
      image.textBytes += range.size;
    else if (section.holdsInstructions() && !file.isObject())
      image.stubBytes += range.size;
    if (section.use == macho::Section::Use::ThreadData) {
      const Address first = image.threadData.size == 0 ? range.begin : image.threadData.begin;
      image.threadData = {first, static_cast<std::uint64_t>(range.end() - first)};
    }
    if (file.isObject() || !image.stubs.contains(range.begin))
      image.sections.push_back({std::string(section.name), range, 0, bits(section.range.begin),
                                section.holdsInstructions()});
  }
}

Image viewLinkedFile(const macho::File& file, std::uint64_t slide) {
  Image image{.stubs = runOf(file, SectionKind::Stubs, SectionKind::LinkerCode, SectionKind::Stubs),
              .pointers = runOf(file, SectionKind::Pointers, SectionKind::Pointers,
                                SectionKind::LazyPointers),
              .slide = slide};
  image.stubs.begin = image.stubs.begin + slide;
  image.pointers.begin = image.pointers.begin + slide;
  for (const macho::Segment& segment : file.segments)
    if (segment.isLoaded)
      image.segments.push_back(
          {{segment.range.begin + slide, segment.range.size}, segment.bytes, segment.isCode});
  if (file.mainOffset)
    image.main = file.base + slide + *file.mainOffset;
  listImports(file, image);
  return image;
}

/// Gives each import of an object an address of its own, by which it is known again.
class NumberedImports final : public Imports {
public:
  NumberedImports(const std::vector<ImportedSymbol>& imports, Address first) : first_(first) {
    numbers_.reserve(imports.size());
    for (std::uint32_t number = 0; number < imports.size(); ++number)
      numbers_.emplace(imports[number].name, number);
  }

  std::optional<std::uint32_t> numberOf(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }
  std::uint64_t numberAt(Address address) const { return (bits(address) - bits(first_)) / spacing; }

  std::optional<std::string> refusal(std::string_view) override { return std::nullopt; }
  Address function(std::string_view name) override { return address(name); }
  Address address(std::string_view name) override {
    const std::optional<std::uint32_t> number = numberOf(name);
    return number ? first_ + *number * spacing : first_ - spacing;
  }
  Address binder(Address, Address function) override { return function; }
  Address selector(std::string_view) override { return Address::Null; }

private:
  static constexpr std::uint64_t spacing = 16;

  Address first_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

Image linkInPlace(const std::shared_ptr<const macho::File>& file) {
  // Sections of zeros come last and may be huge. Nothing reads them, so the stubs may lie there.
  Address end{};
  std::uint64_t references = 1;
  for (const macho::Section& section : file->sections) {
    end = section.bytes.empty() ? end : std::max(end, section.range.end());
    references += section.kind == SectionKind::Code ? section.relocations.size() / 8 : 0;
  }
  constexpr std::uint64_t mostForEach = 64;
  const AddressRange stubs{Address{(bits(end) | 0xff) + 1}, references * mostForEach};
  const AddressRange pointers{stubs.end(), stubs.size};
  const LinkOptions options{file->target, Binding::Eager, SelectorStubs::Fast, stubs, pointers};
  Placement placement(file, options);
  listImports(*file, placement.image);
  NumberedImports imports(placement.image.imports, pointers.end() + mostForEach);
  Image image = link(std::move(placement), options, imports);

  // Only stubs have been named, and the veneers that lead to them.
  for (const auto& [address, symbol] : image.symbols)
    if (const auto number = imports.numberOf(withoutUnderscore(symbol.name)))
      image.importSlots.push_back({address, *number, ImportSlot::Kind::Stub});
  const unsigned size = file->pointerSize();
  for (Address pointer = image.pointers.begin; pointer < image.pointers.end();
       pointer = pointer + size) {
    Address value{};
    std::memcpy(&value, image.segments.back().content.data() + (pointer - pointers.begin), size);
    if (const std::uint64_t number = imports.numberAt(value); number < image.imports.size())
      image.importSlots.push_back(
          {pointer, static_cast<std::uint32_t>(number), ImportSlot::Kind::Pointer});
  }
  return image;
}

} // namespace

Image imageOf(std::shared_ptr<const macho::File> file, std::uint64_t slide) {
  Image image = file->isObject() ? linkInPlace(file) : viewLinkedFile(*file, slide);
  listSections(*file, image);
  image.file = std::move(file);
  return image;
}

} // namespace elision
