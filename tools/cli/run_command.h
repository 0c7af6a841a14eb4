#pragma once

#include "elision/tools/cli/command.h"

namespace elision {

Command runCommand();

} // namespace elision
