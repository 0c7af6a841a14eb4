#include "elision/emulator/loader/source_lines.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>
#include <llvm/Object/MachO.h>

#include <filesystem>
#include <map>

namespace elision {
namespace {

/// A version 5 table says in which form its directories and files are written. LLVM takes that on
/// trust, and crashes on a form that it does not expect.
bool hasSoundForms(llvm::DWARFUnit& unit) {
  using namespace llvm::dwarf;
  const auto start = toSectionOffset(unit.getUnitDIE().find(DW_AT_stmt_list));
  if (!start)
    return false;
  const llvm::DataExtractor data(unit.getLineSection().Data, true, unit.getAddressByteSize());
  std::uint64_t offset = *start;
  if (data.getU32(&offset) >= DW_LENGTH_lo_reserved)
    return false;
  if (data.getU16(&offset) < 5)
    return true;
  constexpr std::uint64_t fixedFields = 11;
  offset += fixedFields;
  const std::uint8_t opcodeBase = data.getU8(&offset);
  offset += std::max<std::uint8_t>(opcodeBase, 1) - 1;
  constexpr Form known[] = {DW_FORM_string, DW_FORM_line_strp, DW_FORM_strp,
                            DW_FORM_udata,  DW_FORM_data1,     DW_FORM_data2,
                            DW_FORM_data4,  DW_FORM_data8,     DW_FORM_data16};
  // The directories, and then the files.
  for (int list = 0; list < 2; ++list) {
    std::vector<Form> forms(data.getU8(&offset));
    for (Form& form : forms) {
      data.getULEB128(&offset);
      const auto* found = std::ranges::find(known, data.getULEB128(&offset));
      if (found == std::end(known))
        return false;
      form = *found;
    }
    const std::uint64_t count = data.getULEB128(&offset);
    if (count * forms.size() > data.size() || count > data.size())
      return false;
    for (std::uint64_t entry = 0; entry < count; ++entry)
      for (const Form form : forms)
        llvm::DWARFFormValue::skipValue(form, data, &offset, {5, 8, DWARF32});
  }
  return data.isValidOffset(offset);
}

} // namespace

SourceLines::SourceLines(const Unit& unit) : path_(unit.path) {
  if (unit.object.find("__debug_line") == std::string::npos)
    return;
  const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
  auto file = llvm::object::ObjectFile::createMachOObjectFile({unit.object, unit.path});
  if (!file) {
    ignore(file.takeError());
    return;
  }
  const auto dwarf = llvm::DWARFContext::create(
      **file, llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "", ignore, ignore);
  for (const auto& compiled : dwarf->compile_units()) {
    const llvm::DWARFDebugLine::LineTable* table =
        hasSoundForms(*compiled) ? dwarf->getLineTableForUnit(compiled.get()) : nullptr;
    if (table == nullptr)
      continue;
    std::map<unsigned, std::string_view> names;
    for (const llvm::DWARFDebugLine::Row& row : table->Rows) {
      const auto [name, isNew] = names.try_emplace(row.File);
      if (isNew) {
        std::string path;
        table->getFileNameByIndex(
            row.File, "", llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, path);
        // The compiler may have shortened the path that it was given.
        const bool isOurs = !unit.source.empty() && std::filesystem::path(path).filename() ==
                                                        std::filesystem::path(path_).filename();
        name->second = *files_.insert(isOurs ? path_ : path).first;
      }
      // Line 0 marks code that belongs to several lines. The one before it is the best guess.
      if (row.Line != 0 || row.EndSequence)
        rows_.push_back({row.Address.Address, row.EndSequence ? 0 : row.Line, name->second});
    }
  }
  std::ranges::stable_sort(rows_, {},
                           [](const Row& row) { return std::pair(row.offset, row.line != 0); });
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(unit.source).split(lines, '\n');
  for (const llvm::StringRef line : lines)
    text_.push_back(line.trim());
}

const SourceLines::Row* SourceLines::find(std::uint64_t offset) const {
  const auto after = std::ranges::upper_bound(rows_, offset, {}, &Row::offset);
  return after == rows_.begin() || after[-1].line == 0 ? nullptr : &after[-1];
}

std::string_view SourceLines::text(const Row& row) const {
  return row.file == path_ && row.line <= text_.size() ? text_[row.line - 1] : "";
}

} // namespace elision
