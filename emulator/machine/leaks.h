#pragma once

#include "elision/runtime_model/address.h"

namespace elision {

class Machine;

/// Reports the objects that have more references than can be found from the program's variables and
/// from `result`. An object that a global holds is no leak; one that only a cycle holds is.
void reportLeaks(Machine& machine, ObjectRef result);

} // namespace elision
