// Finds the instruction at fault at a call site that the model has refused. It decides no verdict.
#pragma once

#include "elision/emulator/code/disassembler.h"
#include "elision/runtime_model/caller_check.h"
#include "elision/runtime_model/reason.h"

namespace elision {

/// A call whose result reaches an accept in the same function, and yet was not elided.
struct RefusedSite {
  /// Of the call that returns the object, with the Thumb bit.
  Address returnAddress{};
  Accept accept = Accept::Retain;
  /// The call or jump that leads to the accept, with the Thumb bit. It may lie in a helper.
  Address acceptInstruction{};
  /// What the model read, if it read any code.
  std::optional<CallerCheck> check;
  /// x86-64: the pointer that the check reached was lazy and not bound yet.
  bool pointerUnbound = false;
};

struct SiteFault {
  Reason reason = Reason::NoMarker;
  /// The instruction at fault, with the Thumb bit.
  Address instruction{};
  /// What is wrong, as a clause that follows the instruction: "spills the result between the call
  /// and its marker".
  std::string cause;
  /// What would mend it, as a sentence.
  std::string remedy;
};

SiteFault diagnoseSite(const Platform& platform, const GuestMemory& memory,
                       const Disassembler& disassembler, const RefusedSite& site);

} // namespace elision
