#include "elision/emulator/machine/program_code.h"

namespace elision {

ProgramCode::ProgramCode(const Program& program)
    : CodeView(program.target(), program.memory(), program.disassembler()), program_(program),
      hasText_(std::ranges::any_of(program.units(),
                                   [](const Unit& unit) { return !unit.lines.empty(); })) {}

std::optional<Instruction> ProgramCode::decode(CodeAddress code, CodeAddress floor) const {
  return floor == CodeAddress::Null ? program_.decode(code) : CodeView::decode(code, floor);
}

CodeView::Place ProgramCode::placeOf(CodeAddress code) const {
  if (latest_.contains(code) && code != latest_.begin)
    return Place::Inside;
  const LoadedSection* section = program_.imageAt(code).sectionAt(code);
  if (section == nullptr || !section->isCode)
    return Place::Outside;
  latest_ = functionAround(code);
  return program_.nameAt(code).empty() || isText(code) ? Place::Inside : Place::Entry;
}

AddressRange ProgramCode::functionAround(CodeAddress code) const {
  const Image& image = program_.imageAt(code);
  const LoadedSection* section = image.sectionAt(code);
  if (section == nullptr)
    return {};
  const auto next = image.symbols.upper_bound(code);
  const Address begin = next == image.symbols.begin()
                            ? section->range.begin
                            : std::max(section->range.begin, std::prev(next)->first);
  const Address end = next == image.symbols.end() ? section->range.end()
                                                  : std::min(section->range.end(), next->first);
  return {begin, static_cast<std::uint64_t>(end - begin)};
}

bool ProgramCode::isText(CodeAddress code) const {
  const LoadedSection* section = hasText_ ? program_.imageAt(code).sectionAt(code) : nullptr;
  return section != nullptr && !program_.units()[section->unit].lines.empty();
}

/// A label of a text may well be called `exit`.
KnownFunction ProgramCode::knownAt(CodeAddress code) const {
  return isText(code) ? KnownFunction{} : knownFunction(program_.nameAt(code));
}

KnownFunction ProgramCode::knownThrough(Address pointer) const {
  std::uint64_t value = 0;
  const std::span bytes(reinterpret_cast<std::uint8_t*>(&value), info(target()).pointerSize);
  return memory().read(pointer, bytes) ? knownAt(program_.codeAt(Address{value})) : KnownFunction{};
}

} // namespace elision
