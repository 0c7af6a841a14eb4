// What `matrix` prints and writes.
#pragma once

#include "elision/tools/page/pages.h"
#include "elision/tools/report/matrix.h"
#include "elision/tools/report/terminal.h"

namespace elision {

std::string matrixAsText(const std::string& title, const Matrix& matrix, const Palette& palette);
/// Every cell, merged with no other.
std::string matrixAsJsonText(const Matrix& matrix);
/// Runs the first cell of each merged block again, with a trace.
std::string matrixAsPage(const PageHeading& heading, const Matrix& matrix,
                         const BatchOptions& options);

} // namespace elision
