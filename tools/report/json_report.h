// What `run --json` prints.
#pragma once

#include "elision/emulator/explain/doubt.h"
#include "elision/emulator/run.h"
#include "elision/tools/report/json_writer.h"

namespace elision {

/// Its long lists belong to `writer`, and refer to `run`.
Json reportAsJson(const Run& run, JsonWriter& writer, bool withTrace = false);
void writeReportAsJson(const Run& run, bool withTrace, const TextSink& sink);

/// Null for no address.
Json siteJson(const Run& run, CodeAddress code);
Json peakAsJson(const Level& peak);
/// Adds `conclusive`, `guessed` and `peak_if_pooled`.
void addGuessed(Json& report, const Guessed& guessed);
Json totalsAsJson(const Totals& totals);

} // namespace elision
