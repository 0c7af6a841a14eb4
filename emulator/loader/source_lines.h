#pragma once

#include "elision/emulator/unit.h"

#include <set>

namespace elision {

/// Which line of source each instruction of an object came from, as its DWARF line table says.
class SourceLines {
public:
  struct Row {
    std::uint64_t offset;
    /// 0 where the compiler gave none.
    unsigned line;
    std::string_view file;
  };

  /// Empty if the object has no table, or a damaged one.
  explicit SourceLines(const Unit& unit);

  /// Null if no line is known.
  const Row* find(std::uint64_t offset) const;
  /// The text of a row's line, if it is in the file that the unit was compiled from.
  std::string_view text(const Row& row) const;

private:
  std::string path_;
  std::set<std::string> files_;
  std::vector<Row> rows_;
  std::vector<std::string_view> text_;
};

} // namespace elision
