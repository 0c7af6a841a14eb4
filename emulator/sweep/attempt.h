// One try at a function and what it has shown, in a form that can pass between processes.
#pragma once

#include "elision/emulator/guess/route.h"
#include "elision/emulator/sweep/sweep.h"
#include "elision/emulator/sweep/warm_up.h"

namespace elision {
class Launch;
class Process;
struct Ending;
} // namespace elision

namespace elision::sweep {

struct Try {
  CodeAddress entry{};
  Route route{};
};

struct Attempt {
  Status status = Status::Fault;
  /// Why and where it ended, unless it returned.
  std::string explanation;
  Address site{};
  /// It ended at an instruction that the emulated processor would get wrong.
  bool isUnsupported = false;
  Findings findings;
  std::vector<SiteTally> tallies;
  std::vector<Failure> problems;
  std::vector<Failure> guessedProblems;
  ColdCode coldCode;
};

/// Takes the process's result. The handshakes of its launch, which were that many, are left out.
Attempt summarise(Process& process, Launch& launch, const Ending& ending,
                  std::uint64_t launchHandshakes);

/// Only a copy of the same program can read these bytes.
template <class Value>
std::string encode(Value value);
template <class Value>
Value decode(std::string_view bytes);

} // namespace elision::sweep
