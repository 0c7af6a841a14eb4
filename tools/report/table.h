#pragma once

#include "elision/tools/report/terminal.h"

#include <optional>
#include <vector>

namespace elision {

/// Columns of text, as wide as their widest cell. It makes whatever it is given printable.
class TextTable {
public:
  struct Cell {
    std::string text;
    std::optional<Tone> tone;
    bool alignRight = false;
  };

  void add(std::vector<Cell> cells);
  void addHeader(const std::vector<std::string>& titles);
  /// A line that does not widen the first column.
  void addHeading(const std::string& text) { add({{text, Tone::Strong}}); }

  std::string text(const Palette& palette) const;

private:
  std::vector<std::vector<Cell>> rows_;
};

} // namespace elision
