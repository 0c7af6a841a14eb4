#pragma once

#include "elision/emulator/run.h"

#include <nlohmann/json_fwd.hpp>

namespace elision {

using Json = nlohmann::ordered_json;

/// The report of `run --json`, with a trace if the run has one.
Json reportAsJson(const Run& run);

/// Indented and ended by a line break. Bytes that are not UTF-8 become U+FFFD.
std::string jsonText(const Json& json);

/// For those who need no Json.
std::string reportAsJsonText(const Run& run);

} // namespace elision
