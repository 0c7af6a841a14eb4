#pragma once

#include "elision/emulator/run.h"

namespace elision {

/// Narrows down the model's reason for each pooled handshake, and finds the instruction at fault.
/// It changes no outcome.
void diagnose(Run& run);

/// A function of the library made the offer and went on, so the offer returns into that function.
inline bool isOfferedInside(const Handshake& handshake) {
  return handshake.offerReturn == handshake.offerFunction;
}

/// The library called the function that made the offer, so the offer returns into the library.
bool isOfferedToLibrary(const Handshake& handshake);

/// The call that an offer returns to, or else the one that led into the library, which made it.
CodeAddress callSiteOf(const Run& run, const Handshake& handshake);
CodeAddress callSiteOf(const Run& run, const CallStack& stack);

} // namespace elision
