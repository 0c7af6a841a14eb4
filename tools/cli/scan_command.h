#pragma once

#include "elision/tools/cli/command.h"

namespace elision {

Command scanCommand();

} // namespace elision
