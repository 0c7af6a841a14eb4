#include "elision/emulator/scan/code_map.h"

#include "elision/emulator/isa/decoding.h"

#include <algorithm>

namespace elision::scan {
namespace {

Address beginOf(const Function& function) {
  return function.range.begin;
}

} // namespace

CodeMap::CodeMap(const BoundImage& image, const Disassembler& disassembler)
    : CodeView(image.file().target, image, disassembler), image_(image),
      functions_(macho::findFunctions(image.file())) {
  readDataInCode();
}

void CodeMap::readDataInCode() {
  const macho::File& file = image_.file();
  std::vector<AddressRange> entries;
  for (std::size_t row = 0; row + 8 <= file.dataInCode.size(); row += 8)
    entries.push_back({file.base + load<std::uint32_t>(file.dataInCode, row),
                       load<std::uint16_t>(file.dataInCode, row + 4)});
  std::ranges::sort(entries, {}, &AddressRange::begin);
  for (const AddressRange& entry : entries)
    if (entry.size == 0 || entry.end() < entry.begin)
      continue;
    else if (data_.empty() || data_.back().end() < entry.begin)
      data_.push_back(entry);
    else
      data_.back().size = std::max(data_.back().end(), entry.end()) - data_.back().begin;
}

const Function* CodeMap::functionAt(Address place) const {
  if (last_ != nullptr && last_->range.contains(place))
    return last_;
  const auto after = std::ranges::upper_bound(functions_, place, {}, beginOf);
  if (after == functions_.begin() || !after[-1].range.contains(place))
    return nullptr;
  return last_ = &after[-1];
}

std::vector<AddressRange>::const_iterator CodeMap::dataFrom(Address address) const {
  return std::ranges::upper_bound(data_, address, {}, &AddressRange::end);
}

bool CodeMap::isData(Address place) const {
  const auto data = dataFrom(place);
  return data != data_.end() && data->contains(place);
}

void CodeMap::findReferences(const Function& function, Wanted wanted,
                             ReferenceVisitor visit) const {
  const Bytes bytes = image_.bytesFrom(function.range.begin);
  const Address end = function.range.end();
  Address from = function.range.begin;
  for (auto data = dataFrom(from); from < end; ++data) {
    const Address to = data == data_.end() ? end : std::min(end, data->begin);
    // Thumb code is aligned to two bytes, also after a table of single bytes.
    const Address first = function.thumb ? from + bits(from) % 2 : from;
    if (first < to)
      image_.patterns().findReferences(bytes.substr(first - function.range.begin, to - first),
                                       function.entry().movedTo(first), wanted, visit);
    if (to == end)
      break;
    from = data->end();
  }
}

Bytes CodeMap::codeBefore(Address place) const {
  const Function* function = functionAt(place);
  if (function == nullptr || isData(place))
    return {};
  const auto data = dataFrom(place);
  const Address begin = data == data_.begin()
                            ? function->range.begin
                            : std::max(function->range.begin, std::prev(data)->end());
  return image_.bytesFrom(begin).substr(0, place - begin);
}

const Import* CodeMap::importCalledBy(const Instruction& instruction) const {
  if (instruction.destination)
    return image_.importAt(*instruction.destination);
  return instruction.pointer ? image_.importThrough(*instruction.pointer) : nullptr;
}

std::optional<Instruction> CodeMap::decode(CodeAddress code, CodeAddress floor) const {
  const bool thumb = code.isThumb();
  if (isData(code))
    return Instruction{
        .address = code,
        .bytes = std::vector<std::uint8_t>(isaOf(target()).encodings[thumb ? 1 : 0]->shortest),
        .text = "(data)",
        .valid = false,
        .effects = std::make_shared<Effects>()};
  return CodeView::decode(code, thumb ? std::max(floor, code - codeBefore(code).size()) : code);
}

std::size_t CodeMap::plainSize(CodeAddress code) const {
  return isData(code) ? 0 : disassembler().plainSize(image_, code);
}

CodeView::Place CodeMap::placeOf(CodeAddress code) const {
  const Function* function = image_.importAt(code) == nullptr ? functionAt(code) : nullptr;
  return function == nullptr         ? Place::Outside
         : function->entry() == code ? Place::Entry
                                     : Place::Inside;
}

AddressRange CodeMap::functionAround(CodeAddress code) const {
  const Function* function = functionAt(code);
  return function != nullptr ? function->range : AddressRange{};
}

KnownFunction CodeMap::knownAt(CodeAddress code) const {
  if (const Import* import = image_.importAt(code))
    return *import;
  const auto function = std::ranges::lower_bound(functions_, code.address(), {}, beginOf);
  if (function == functions_.end() || function->entry() != code || function->nameOffset == 0)
    return {};
  // Only a name that a compiler gives says anything of the image's own function.
  const std::string_view symbol = image_.file().symbolName(function->nameOffset);
  return symbol.starts_with("__") ? knownFunction(symbol.substr(1)) : KnownFunction{};
}

KnownFunction CodeMap::knownThrough(Address pointer) const {
  const Import* import = image_.importThrough(pointer);
  return import != nullptr ? static_cast<const KnownFunction&>(*import) : KnownFunction{};
}

} // namespace elision::scan
