#include "elision/tools/report/table.h"

namespace elision {

void TextTable::add(std::vector<Cell> cells) {
  for (Cell& cell : cells)
    cell.text = printable(cell.text);
  rows_.push_back(std::move(cells));
}

void TextTable::addHeader(const std::vector<std::string>& titles) {
  std::vector<Cell> cells;
  cells.reserve(titles.size());
  for (const std::string& title : titles)
    cells.push_back({title, Tone::Strong});
  add(std::move(cells));
}

std::string TextTable::text(const Palette& palette) const {
  // One long cell must not pad every other line to its length.
  constexpr std::size_t widest = 60;
  std::vector<std::size_t> widths;
  for (const std::vector<Cell>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column)
      widths[column] = std::max(widths[column], std::min(widest, displayWidth(row[column].text)));
  }
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Cell& cell = row[column];
      const std::string fill(widths[column] - std::min(widths[column], displayWidth(cell.text)),
                             ' ');
      const std::string shown =
          cell.tone && !cell.text.empty() ? palette(*cell.tone, cell.text) : cell.text;
      text.append(cell.alignRight ? fill : shown)
          .append(cell.alignRight ? shown : fill)
          .append("   ");
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

} // namespace elision
