#include "elision/emulator/explain/gates.h"

#include "elision/emulator/base/prose.h"
#include "elision/emulator/process/caller.h"
#include "elision/emulator/program.h"

#include <fmt/format.h>

namespace elision {
namespace {

/// Whether the code is what we put around the entry, and so not the program's.
bool isEntrysCaller(const Program& program, CodeAddress code) {
  const LoadedSection* section = program.imageAt(code.address()).sectionAt(code.address());
  return section != nullptr ? program.units()[section->unit].path == callerPath
                            : program.nameAt(code) == exitName;
}

bool isLostOffer(const Program& program, const Handshake& handshake) {
  if (handshake.outcome == Outcome::Mismatched)
    return true;
  const bool isLeft =
      handshake.outcome == Outcome::Unclaimed && handshake.reason != Reason::Interrupted;
  return (isLeft || (handshake.outcome == Outcome::Elided &&
                     isEntrysCaller(program, handshake.acceptSite))) &&
         !isEntrysCaller(program, handshake.offerReturn);
}

GateAnswer answerPooled(const RunResult& result) {
  using enum GateAnswer::Kind;
  if (result.totals[Outcome::Pooled] > 0)
    return {Yes, "an object was pooled"};
  if (result.totals[Outcome::Mismatched] > 0)
    return {Yes, "an accept took the offer of another object"};
  if (result.lostOffers > 0)
    return {Yes, "an object was offered to the program's own code, which never accepted it"};
  if (sumOf(result.judgedAlone) > result.judgedAlone[Outcome::Elided])
    return {Yes, "a call that the run went past does not elide when it is run alone"};
  if (result.unjudged > 0)
    return {CannotTell, fmt::format("{} of the text got no verdict. The report gives the cause, "
                                    "under \"Not judged\".",
                                    counted(result.unjudged, "accept"))};
  return {};
}

} // namespace

GateAnswer answerGate(Gate gate, const RunResult& result) {
  using enum GateAnswer::Kind;
  GateAnswer answer;
  switch (gate) {
  case Gate::Pooled: answer = answerPooled(result); break;
  case Gate::NoHandshake:
    // That something never happened is no finding where a guess may have kept it from happening.
    if (sumOf(result.totals) == 0 && result.guessed.isConclusive())
      answer = {Yes, "a run had no handshake"};
    break;
  case Gate::NoPool:
    if (result.noPool + result.noPoolInSlot > 0)
      answer = {Yes, "an object was autoreleased with no pool in place"};
    else if (!result.beginsWithoutPool)
      answer = {
          CannotTell,
          "the caller of this code may have a pool or not. Run the whole program, from its main."};
    break;
  }
  if (answer.kind != Yes && !result.guessed.isConclusive())
    return {CannotTell, explainDoubts(result.guessed)};
  return answer;
}

std::uint64_t countLostOffers(const Run& run) {
  std::uint64_t count = 0;
  for (const Tally& tally : run.record.tallies)
    count += isLostOffer(*run.program, tally.example) ? tally.count : 0;
  return count;
}

} // namespace elision
