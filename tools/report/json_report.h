#pragma once

#include "elision/emulator/run.h"

#include <nlohmann/json_fwd.hpp>

namespace elision {

using Json = nlohmann::ordered_json;

/// The report of `run --json`.
Json reportAsJson(const Run& run, bool withTrace = false);

Json totalsAsJson(const Totals& totals);
/// Null for empty text.
Json textOrNull(const std::string& text);

/// Indented and ended by a line break. Bytes that are not UTF-8 become U+FFFD.
std::string jsonText(const Json& json);

/// For those who need no Json.
std::string reportAsJsonText(const Run& run, bool withTrace = false);

} // namespace elision
