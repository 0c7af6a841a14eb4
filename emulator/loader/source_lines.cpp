#include "elision/emulator/loader/source_lines.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/MachO.h>

#include <filesystem>

namespace elision {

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
    const llvm::DWARFDebugLine::LineTable* table = dwarf->getLineTableForUnit(compiled.get());
    if (table == nullptr)
      continue;
    for (const llvm::DWARFDebugLine::Row& row : table->Rows) {
      std::string name;
      table->getFileNameByIndex(
          row.File, "", llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, name);
      // The compiler may have shortened the path that it was given.
      if (!unit.source.empty() &&
          std::filesystem::path(name).filename() == std::filesystem::path(path_).filename())
        name = path_;
      // Line 0 marks code that belongs to several lines. The one before it is the best guess.
      if (row.Line != 0 || row.EndSequence)
        rows_.push_back({row.Address.Address, row.EndSequence ? 0 : row.Line, std::move(name)});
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
