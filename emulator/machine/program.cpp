#include "elision/emulator/program.h"

#include "elision/emulator/machine/program_parts.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace elision {

Program::Program(std::vector<Unit> units, Target target)
    : units_(std::make_shared<std::vector<Unit>>(std::move(units))), target_(target),
      disassembler_(target), images_(std::make_shared<std::deque<Image>>(1)),
      parts_(std::make_unique<Parts>(target, disassembler_)) {}

Program::~Program() = default;

std::shared_ptr<Program> Program::afresh(const Program& loaded) {
  auto program = std::make_shared<Program>(std::vector<Unit>(), loaded.target_);
  program->units_ = loaded.units_;
  program->images_ = loaded.images_;
  program->parts_->imports = loaded.parts_->imports;
  return program;
}

const GuestMemory& Program::memory() const {
  return parts_->memory;
}

const Image& Program::imageAt(Address address) const {
  for (const Image& each : images())
    if (each.holds(address))
      return each;
  return image();
}

const UnitLine* Program::writtenLine(Address address) const {
  const LoadedSection* section = imageAt(address).sectionAt(address);
  if (section == nullptr)
    return nullptr;
  return units()[section->unit].lineAt(section->objectAddress + (address - section->range.begin));
}

Address Program::shownAddress(Address address) const {
  // The return address of a listing's last call lies just past its last line.
  const UnitLine* own = writtenLine(address);
  const Address within = own != nullptr && !own->added ? address : address - 1;
  const UnitLine* line = writtenLine(within);
  if (line == nullptr || !line->shownAddress) {
    const Image& home = imageAt(address);
    const LoadedSection* member = home.sectionAt(address);
    if (member != nullptr && units()[member->unit].fromArchive)
      return Address{member->objectAddress + (address - member->range.begin)};
    return home.holds(address) ? address - home.slide : address;
  }
  const LoadedSection& section = *imageAt(within).sectionAt(within);
  return *line->shownAddress +
         (section.objectAddress + (address - section.range.begin) - line->offset);
}

AddressRange Program::extentOf(Address address) const {
  const Image& image = imageAt(address);
  const LoadedSection* section = image.sectionAt(address);
  const AddressRange whole = section != nullptr ? section->range : image.stubs;
  if (!whole.contains(address))
    return {address, 0};
  const auto after = image.symbols.upper_bound(address);
  const Address begin =
      after == image.symbols.begin() ? whole.begin : std::max(whole.begin, std::prev(after)->first);
  const Address end =
      after == image.symbols.end() ? whole.end() : std::min(whole.end(), after->first);
  return {begin, static_cast<std::uint64_t>(end - begin)};
}

std::string_view Program::nameAt(CodeAddress code) const {
  const Image& image = imageAt(code);
  const auto found = image.symbols.find(code);
  return found != image.symbols.end() ? withoutUnderscore(found->second.name)
                                      : parts_->functions.nameAt(code);
}

CodeAddress Program::startOf(CodeAddress code) const {
  return code.movedTo(extentOf(code).begin);
}

Location Program::locate(CodeAddress code) const {
  const Address address = code.address();
  const AddressRange extent = extentOf(address);
  Location location{.address = shownAddress(address),
                    .function = std::string(nameAt(code.movedTo(extent.begin))),
                    .offset = static_cast<std::uint64_t>(address - extent.begin),
                    .isStub = imageAt(address).stubs.contains(address)};
  const LoadedSection* section = imageAt(address).sectionAt(address);
  if (section == nullptr)
    return location;
  const Unit& unit = units()[section->unit];
  location.inProgram = true;
  location.file = unit.path;
  if (const UnitLine* line = writtenLine(address); line != nullptr && !line->added) {
    location.line = line->number;
    location.written = line->text;
    return location;
  }
  const SourceLines& lines = parts_->sourceLines.try_emplace(section->unit, unit).first->second;
  if (const auto row = lines.find(section->objectAddress + (address - section->range.begin))) {
    location.file = row->file;
    location.line = row->line;
    location.source = lines.text(*row);
  }
  return location;
}

std::optional<Instruction> Program::decode(CodeAddress code) const {
  // A Thumb function may follow the constants of another.
  return disassembler_.decode(memory(), code, code.isThumb() ? startOf(code) : CodeAddress::Null);
}

const Instruction* Program::recall(CodeAddress code, CodeAddress floor) const {
  if (!parts_->memory.isCode(code) || layout::hostFunctions.contains(code))
    return nullptr;
  if (!code.isThumb())
    return instructions().at({code, CodeAddress::Null});
  return instructions().at({code, floor != CodeAddress::Null ? floor : startOf(code)});
}

InstructionCache& Program::instructions() const {
  return parts_->instructions;
}

std::string Program::spell(const Instruction& instruction) const {
  std::string text = instruction.text;
  if (instruction.destination) {
    const std::string number = fmt::format("{:#x}", bits(instruction.destination->address()));
    const Location to = locate(*instruction.destination);
    if (text.ends_with(number) && !to.function.empty())
      text.replace(text.size() - number.size(), number.size(),
                   to.function + (to.offset == 0 ? "" : fmt::format("+{}", to.offset)));
  } else if (Memory& bytes = parts_->memory;
             instruction.pointer && bytes.find(*instruction.pointer, bytes.pointerSize()) &&
             !imageAt(instruction.address).stubs.contains(instruction.address)) {
    if (const std::string_view name = nameAt(codeAt(bytes.pointer(*instruction.pointer)));
        !name.empty())
      text += fmt::format("  # {}", name);
  }
  // An operand that is an address in a slid image, as that of `adrp` is, is shown as in the file.
  const Image& home = imageAt(instruction.address);
  if (std::uint64_t value = 0;
      home.slide != 0 && text.rfind("0x") != std::string::npos &&
      !llvm::StringRef(text).substr(text.rfind("0x")).getAsInteger(0, value) &&
      home.holds(Address{value}))
    text = fmt::format("{}{:#x}", text.substr(0, text.rfind("0x")), value - home.slide);
  return text;
}

std::optional<Instruction> Program::before(CodeAddress code) const {
  const auto after = std::ranges::lower_bound(executed_, code);
  std::optional<Instruction> instruction =
      after == executed_.begin() ? std::nullopt : decode(after[-1]);
  return instruction && instruction->next() == code ? instruction : std::nullopt;
}

std::vector<Instruction> Program::functionAround(CodeAddress code, std::size_t limit) const {
  const AddressRange extent = extentOf(code);
  // In a long function, start from an instruction that has run rather than from the top.
  const auto at = std::ranges::lower_bound(executed_, code);
  const auto earliest =
      at - std::min<std::ptrdiff_t>(at - executed_.begin(), static_cast<std::ptrdiff_t>(limit / 2));
  CodeAddress next = code.movedTo(extent.begin);
  if (static_cast<std::uint64_t>(code - extent.begin) > limit * 2 && earliest != executed_.end())
    next = std::clamp(*earliest, next, code);

  std::vector<Instruction> instructions;
  while (next < extent.end() && (instructions.size() < limit || next <= code)) {
    std::optional<Instruction> instruction = decode(next);
    if (!instruction)
      break;
    // Data in the code can put a sweep out of step. What has run is known to be an instruction.
    const auto known = std::ranges::upper_bound(executed_, next);
    const bool overlaps = known != executed_.end() && *known < instruction->next();
    next = overlaps ? *known : instruction->next();
    const UnitLine* line = writtenLine(instruction->address);
    if (!overlaps && (line == nullptr || !line->added))
      instructions.push_back(std::move(*instruction));
  }
  if (instructions.size() > limit)
    instructions.erase(instructions.begin(),
                       instructions.end() - static_cast<std::ptrdiff_t>(limit));
  return instructions;
}

std::string Program::className(Address cls) const {
  const auto found = classNames_.find(cls);
  return found != classNames_.end() ? found->second : "(unknown class)";
}

} // namespace elision
