#include "elision/emulator/explain/result.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/base/prose.h"
#include "elision/emulator/explain/gates.h"
#include "elision/emulator/explain/handshake.h"
#include "elision/emulator/explain/problem.h"
#include "elision/emulator/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace elision {

RunResult resultOf(const Run& run) {
  constexpr std::uint64_t manyHandshakes = 1000, manyBytes = 16 << 20;
  constexpr std::uint64_t fewHandshakes = 3, fewInListing = 10;
  const Record& record = run.record;
  RunResult result;
  result.status = run.status;
  if (result.hasStopped()) {
    result.stop = explainInterruption(run);
    result.stopSite = run.interruption.site;
  }
  result.totals = record.totals;
  result.unreached = run.unreached.size();
  // A paste asks about each of its accepts. A program asks only about those that it comes to.
  const bool isPaste = std::ranges::any_of(run.program->units(), [](const Unit& unit) {
    return unit.origin == Origin::Listing || unit.fragment;
  });
  for (const Unreached& accept : run.unreached)
    if (accept.outcome)
      ++result.judgedAlone[*accept.outcome];
    else if (isPaste || record.counters.handshakes == 0)
      ++result.unjudged;
  result.lostOffers = countLostOffers(run);
  result.problems = record.counters.problems;
  for (const MissingPool& missing : record.missingPools) {
    result.noPool += missing.pooled;
    result.noPoolInSlot += missing.inSlot;
  }
  result.beginsWithoutPool = run.beginsWithoutPool;
  result.peak = record.profile.peak;
  result.isLong = record.counters.handshakes > manyHandshakes ||
                  (record.totals[Outcome::Pooled] > 0 && result.peak.liveBytes > manyBytes);
  // Whoever gives a listing asks about each of its handshakes.
  const bool isAssembly = std::ranges::all_of(run.program->units(),
                                              [](const Unit& unit) { return !unit.lines.empty(); });
  result.isShort = record.counters.handshakes <= (isAssembly ? fewInListing : fewHandshakes);
  result.isInferred = run.platform.isInferred() && record.counters.handshakes > 0;
  result.standIns = run.standIns;
  result.restsOn = run.restsOn;
  result.guessed = guessedOf(run);
  return result;
}

std::string describeVerdicts(const RunResult& result, const std::string& outcomes) {
  if (result.unreached == 0)
    return outcomes;
  // An accept without a verdict is not the same as no handshake.
  return (result.totals.byOutcome == Totals().byOutcome ? "" : outcomes + "; ") +
         counted(result.unreached, "accept") + " not judged";
}

std::vector<std::string> notesOf(const Run& run) {
  std::vector<std::string> notes = run.notes;
  if (!run.standIns.empty())
    notes.insert(notes.begin(),
                 fmt::format("Stand-ins ran for: {}.",
                             fmt::join(llvm::map_range(run.standIns, displayName), ", ")));
  return notes;
}

std::vector<RunCause> causesOf(const Run& run) {
  std::vector<RunCause> causes;
  const auto isNew = [&](std::string_view cause) {
    return std::ranges::find(causes, cause, &RunCause::name) == causes.end();
  };
  for (std::size_t index = 0; index < run.record.tallies.size(); ++index) {
    const Handshake& handshake = run.record.tallies[index].example;
    if (handshake.outcome == Outcome::Elided || !isNew(name(handshake.reason)))
      continue;
    const Explanation why = explainTally(run, index);
    causes.push_back({std::string(name(handshake.reason)),
                      why.fault.empty() ? why.joined() : why.fault + ' ' + why.remedy,
                      why.fault.empty() ? "" : why.remedy});
  }
  for (const Problem& problem : run.record.problems)
    if (isNew(name(problem.kind)))
      causes.push_back({std::string(name(problem.kind)), explainProblem(run, problem)});
  const RunResult result = resultOf(run);
  if (result.hasStopped())
    causes.push_back({std::string(name(result.status)), result.stop});
  if (!result.guessed.isConclusive())
    causes.push_back({std::string(inconclusiveCause),
                      "The run is inconclusive: " + explainDoubts(result.guessed)});
  return causes;
}

std::string explainBriefly(const Run& run) {
  const Record& record = run.record;
  if (const RunResult result = resultOf(run); result.hasStopped())
    return "It stopped at " + result.stop;
  if (!record.problems.empty())
    return explainProblem(run, record.problems.front());
  if (record.tallies.empty())
    return "";
  const auto notable = std::ranges::find_if(
      record.tallies, [](const Tally& each) { return each.example.outcome != Outcome::Elided; });
  const std::size_t index = notable == record.tallies.end() ? 0 : notable - record.tallies.begin();
  return fmt::format("Handshake {}: {}", fmt::underlying(record.tallies[index].first),
                     explainTally(run, index).joined());
}

} // namespace elision
