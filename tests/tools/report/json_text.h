#pragma once

#include "elision/tools/report/json_report.h"

namespace elision {

/// What `run --json` prints.
inline std::string reportAsJsonText(const Run& run, bool withTrace = false) {
  std::string text;
  writeReportAsJson(run, withTrace, [&](std::string_view piece) { text += piece; });
  return text;
}

} // namespace elision
