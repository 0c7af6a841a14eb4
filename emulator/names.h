// Targets and releases as people type them.
#pragma once

#include "elision/runtime_model/platform.h"

#include <vector>

namespace elision {

/// These ignore case, and throw InputError with a suggestion.
Target parseTarget(std::string_view name);
RuntimeChoice parseRuntime(std::string_view name);

/// Every release under each of its three names.
std::vector<std::string> runtimeNames();

} // namespace elision
