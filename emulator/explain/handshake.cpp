#include "elision/emulator/explain/handshake.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/explain/diagnosis.h"
#include "elision/emulator/explain/phrases.h"

#include <fmt/format.h>

#include <algorithm>

namespace elision {
namespace {

std::string distanceClause(const Handshake& handshake, ReturnDistance distance) {
  return fmt::format("{} returns {} bytes {} where the offer returns to{}",
                     describeAccept(handshake), std::abs(distance.found),
                     distance.found < 0 ? "before" : "after",
                     distance.found == distance.wanted
                         ? ", as the runtime expects"
                         : fmt::format(", where the runtime expects {} after", distance.wanted));
}

std::string refusalByCheck(const CodeRead& check) {
  if (check.pointer)
    return fmt::format(
        "The move and the call follow the return, but the stub's pointer holds {}, not an "
        "accept that the check knows",
        check.pointer->describePointee());
  if (check.stub)
    return fmt::format(
        "The move and the call follow the return, but the call leads to {}, not to a symbol "
        "stub ({})",
        check.stub->opcode.read, check.stub->opcode.wanted);
  return fmt::format("At its return address the offer read {} and wanted {} ({})", check.bytes.read,
                     check.bytes.wanted, check.marker);
}

std::string whyPooled(const Run& run, const Handshake& handshake, const Evidence& evidence) {
  if (isOfferedInside(handshake))
    return fmt::format("The offer returns into {}, where no accept follows, so the object went to "
                       "the pool.",
                       displayName(run.program->nameAt(handshake.offerFunction)));
  if (isOfferedToLibrary(handshake))
    return "The offer returns into the system's code, where no accept follows, so the object went "
           "to the pool.";
  if (!evidence.distance)
    return refusalByCheck(evidence.check.value()) + ", so it autoreleased.";
  return fmt::format(
      "{}{}, so the object moved from the slot to the pool.",
      distanceClause(handshake, *evidence.distance),
      handshake.accept == Accept::Claim ? "" : ", and no marker is there to make up for it");
}

std::string whyLeftInSlot(const Run& run, const Handshake& handshake) {
  if (run.platform.design() == Design::ReturnAddress &&
      std::ranges::binary_search(run.record.liveThreads, handshake.thread))
    return "The offer stored the object and no accept came. It was still in the slot at the end, "
           "which counts as autoreleased. Its thread had not exited, so nothing has released it.";
  if (run.platform.design() == Design::ReturnAddress)
    return "The offer stored the object and no accept came. It was still in the slot at the end, "
           "which counts as autoreleased: thread exit releases it.";
  return "The caller check passed, so the offer skipped the pool, but no accept came. Nothing "
         "releases what this design leaves in its slot.";
}

std::string ruleFor(const Run& run, const Handshake& handshake, const Evidence& evidence) {
  const Platform& platform = run.platform;
  const auto settledAt = [&] { return describePlace(run, handshake.settledSite); };
  switch (handshake.reason) {
  case Reason::Marker:
    return fmt::format(
        "The marker ({}) is at the offer's return address, so the offer skipped the pool and "
        "{} took the object over.",
        markerFor(platform.target(), handshake.offerReturn).assembly, describeAccept(handshake));
  case Reason::CallSequence:
    return fmt::format(
        "The return is followed by movq %rax, %rdi and a call to a stub that is "
        "bound to an accept, so the offer skipped the pool and {} took the object over.",
        describeAccept(handshake));
  case Reason::ReturnAddress:
    return distanceClause(handshake, evidence.distance.value()) +
           ", so it took the object from the slot.";
  case Reason::MarkerFallback:
    return distanceClause(handshake, evidence.distance.value()) +
           ", but the marker is there, so it took the object from the slot.";
  case Reason::NoCallerCheck:
    return fmt::format("{} has no caller check for {}, so it autoreleases every returned object.",
                       platform.release().name(), info(platform.target()).name);
  case Reason::Displaced:
    return fmt::format(
        "No accept took the object from the slot, and the next offer or accept, at {}, moved "
        "it to the pool.",
        settledAt());
  case Reason::PoolPushed:
    return fmt::format(
        "No accept took the object from the slot, and pushing a pool at {} moved it to the "
        "pool before.",
        settledAt());
  case Reason::Blocked:
    return "It was offered while another object was moving from the slot to the pool, when the "
           "slot takes nothing.";
  case Reason::OwnRuntime:
    return "The program has its own offer and accept, so what it hands to the model goes to the "
           "pool.";
  case Reason::LeftInSlot: return whyLeftInSlot(run, handshake);
  case Reason::ReleasedByPop:
    return fmt::format(
        "The offer stored the object and no accept came. Popping the pool at {} released it "
        "straight from the slot.",
        settledAt());
  case Reason::Overwritten:
    return fmt::format(
        "The offer left word in the slot, but no accept came before the call at {} wrote over it. "
        "The reference is lost.",
        settledAt());
  case Reason::NotTaken:
    return "The caller check passed, so the offer at +0 did nothing at all, and no accept of this "
           "object followed.";
  case Reason::FalseHandshake:
    return fmt::format(
        "{} was called for {} at {} and took this offer, since the {} design does not "
        "compare objects.",
        describeAccept(handshake), describeObject(run, handshake.acceptedObject),
        describePlace(run, handshake.acceptSite), name(platform.design()));
  case Reason::Nil: return "Nil has no count and never enters a pool.";
  case Reason::TaggedPointer: return "A tagged pointer has no count and never enters a pool.";
  case Reason::NotCounted:
    return "A class, a constant, or an object whose dealloc is running stays out of the pool.";
  case Reason::CustomAutorelease:
    return "The object was sent -autorelease, and its own method never passed that on to the "
           "runtime.";
  case Reason::UnreadableCaller:
    return fmt::format("The caller check crashed reading address {:#x}.",
                       bits(handshake.check->unreadable));
  case Reason::Interrupted: return "The run stopped before this offer was over.";
  default: return whyPooled(run, handshake, evidence);
  }
}

Explanation explainWithFault(const Run& run, const Handshake& handshake,
                             const std::optional<SiteFault>& fault) {
  const Evidence evidence = evidenceOf(run, handshake);
  Explanation explanation{ruleFor(run, handshake, evidence), evidence};
  if (run.platform.isInferred())
    explanation.rule +=
        fmt::format(" This is inferred: Apple never published that release's source for {}.",
                    info(run.platform.target()).name);
  if (fault) {
    explanation.faultSite = fault->instruction;
    explanation.fault =
        fmt::format("{} {}.", describeInstruction(run, fault->instruction), fault->cause);
    explanation.remedy = fault->remedy;
  } else if (handshake.reason == Reason::NoCallerCheck) {
    const auto first = std::ranges::find(releases(), info(run.platform.target()).callerCheckSince,
                                         &Release::number);
    explanation.remedy = fmt::format("The check arrives with {}.", first->description());
  } else if (handshake.reason == Reason::FalseHandshake) {
    explanation.remedy =
        "Call an accept only on the result of the call just before it, and never from a helper.";
  }
  return explanation;
}

} // namespace

std::string Explanation::joined() const {
  return rule + (fault.empty() ? "" : " " + fault) + (remedy.empty() ? "" : " " + remedy);
}

Explanation explainHandshake(const Run& run, std::size_t index) {
  return explainWithFault(run, run.record.handshakes[index], run.faults[index]);
}

Explanation explainTally(const Run& run, std::size_t index) {
  return explainWithFault(run, run.record.tallies[index].example, run.tallyFaults[index]);
}

Concern concernOf(const Handshake& handshake) {
  if (handshake.outcome == Outcome::Mismatched || handshake.reason == Reason::UnreadableCaller)
    return Concern::Unsafe;
  if (handshake.outcome == Outcome::Unclaimed)
    return Concern::NeverAccepted;
  return handshake.outcome == Outcome::Pooled ? Concern::Pooled : Concern::Fine;
}

} // namespace elision
