#pragma once

#include "elision/tools/report/json_report.h"

namespace elision {

/// JSON that is safe inside a script element. Control characters in its strings are made visible,
/// and a string too long to read is cut short.
std::string pageJsonText(Json json);

} // namespace elision
