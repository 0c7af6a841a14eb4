// Self-contained HTML pages. Each is one shell, style sheet and script (see assets/) around a
// different piece of JSON. The script draws what was recorded and decides nothing.
#pragma once

#include "elision/tools/page/replay.h"

namespace elision {

/// For `RunOptions::traceLimit`. It keeps a page to a few hundred kilobytes.
inline constexpr std::size_t pageTraceLimit = 2000;
/// The same for each cell of a matrix.
inline constexpr std::size_t cellTraceLimit = 600;

/// Leads to another page in the same folder.
struct PageLink {
  std::string label;
  std::string file;
};

/// What stands above the run. All of it is plain text.
struct PageHeading {
  std::string title;
  /// What the reader should look for. Blank lines part paragraphs, and `backticks` mark code.
  std::string lesson;
  /// For a page of a course.
  std::optional<PageLink> contents;
  std::optional<PageLink> previous;
  std::optional<PageLink> next;
};

struct LabelledRun {
  std::string label;
  Replay replay;
};

struct MatrixPageCell {
  /// "1 elided", or for a cell without a run a word such as "refused".
  std::string text;
  std::optional<Replay> replay;
  /// Why there is no run.
  std::string refusal;
};

struct MatrixPageGrid {
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  /// Row by row.
  std::vector<MatrixPageCell> cells;
};

struct CourseEntry {
  PageLink link;
  std::string summary;
};

struct CourseChapter {
  std::string title;
  std::string introduction;
  std::vector<CourseEntry> entries;
};

/// Steps through one run.
std::string runPage(const PageHeading& heading, const Run& run);
/// Steps two runs together and marks where they part.
std::string comparePage(const PageHeading& heading, const LabelledRun& first,
                        const LabelledRun& second);
/// The same for the first two of `runs`. The reader can put any other in the place of either.
std::string comparePage(const PageHeading& heading, std::span<const LabelledRun> runs);
/// A grid whose cells open their runs.
std::string matrixPage(const PageHeading& heading, const MatrixPageGrid& grid);
/// The table of contents of a course.
std::string contentsPage(const PageHeading& heading, const std::vector<CourseChapter>& chapters);

} // namespace elision
