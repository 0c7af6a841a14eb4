// The ways to launch a process. Each is a subclass of Launch in launches.cpp, and nothing outside
// that file asks which of them a run has.
#pragma once

#include "elision/emulator/process/launch.h"

namespace elision {

/// The goals from `entry` to the end of its section. Only a scan knows them.
using GoalFinder = std::function<std::vector<CodeAddress>(const Program&, CodeAddress entry)>;

/// Runs the entry that the options name, in the way that suits it: as a whole program, one
/// function, a function of a shipped binary, a listing or a fragment. Throws InputError.
std::unique_ptr<Launch> launchEntry(Process& process, Plan& plan, const GoalFinder& findGoals);

/// A call, and the accept that it leads to.
struct ReplayedSite {
  CodeAddress call{};
  /// The instruction that leads to the accept, and the name of that function.
  CodeAddress acceptSite{};
  std::string accept;
  /// The callee stands in, even if the program has it.
  bool replacesCallee = false;
  /// `scan` has found that the accept can take the offer of another object.
  bool isHazard = false;
};

/// Runs from the site's call to its accept.
std::unique_ptr<Launch> launchSite(Process& process, Plan& plan, const ReplayedSite& site);

/// Runs the initialisers, and then asks `chooseEntry` for a function. That may return many times,
/// in other processes, and set the plan's route. The run ends if it gives null.
std::unique_ptr<Launch> launchSweep(Process& process, Plan& plan,
                                    std::function<CodeAddress()> chooseEntry);

} // namespace elision
