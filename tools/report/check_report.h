// What `check` prints and writes.
#pragma once

#include "elision/scenarios/check.h"
#include "elision/tools/report/terminal.h"

namespace elision {

std::string checkAsText(std::span<const CheckedScenario> results, bool verbose,
                        const Palette& palette);
std::string checkAsJsonText(std::span<const CheckedScenario> results);
std::string checkAsJunit(std::span<const CheckedScenario> results);

} // namespace elision
