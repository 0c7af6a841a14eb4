// Targets and releases as people type them.
#pragma once

#include "elision/runtime_model/platform.h"

#include <vector>

namespace elision {

/// These ignore case, and throw InputError with a suggestion.
Target parseTarget(std::string_view name);
RuntimeChoice parseRuntime(std::string_view name);

/// A name, or a pattern whose `*` stands for any ending: "arm64*".
std::vector<Target> parseTargets(std::string_view pattern);
/// A name, or a range, oldest first: "ios9..ios15". Either end may be left out.
std::vector<RuntimeChoice> parseRuntimes(std::string_view range);

/// As the user would name it: "ios16" if the system was named, else "objc4-866".
std::string nameOf(RuntimeChoice runtime);
/// "ios9..ios15", or one name if they are the same.
std::string nameOf(RuntimeChoice first, RuntimeChoice last);

/// Every release under each of its three names.
std::vector<std::string> runtimeNames();

} // namespace elision
