// The runtime knows only that a check failed. Whose fault that was depends on where the return
// address lay: in the caller that accepts, in the callee itself, or in a function between the two.
#include "elision/emulator/explain/diagnosis.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/code/call_path.h"
#include "elision/emulator/code/call_site.h"
#include "elision/emulator/code/flow_graph.h"
#include "elision/emulator/explain/unaccepted.h"
#include "elision/emulator/machine/host_functions.h"
#include "elision/emulator/machine/program_code.h"

#include <fmt/format.h>

namespace elision {
namespace {

/// x86-64: the call after the move, if it reached the accept although its pointer leads elsewhere.
std::optional<CodeAddress> hookedCall(const Handshake& handshake) {
  constexpr std::int64_t moveBytes = 3, callBytes = 5;
  const bool isHooked = handshake.check && handshake.check->result == CheckResult::WrongPointer &&
                        handshake.acceptReturn - handshake.offerReturn == moveBytes + callBytes;
  return isHooked ? std::optional(handshake.offerReturn + moveBytes) : std::nullopt;
}

/// Whether the accept follows the offer's return address within one function, or a helper of it.
bool acceptFollows(const Program& program, const Handshake& handshake) {
  const ProgramCode code(program);
  const std::vector<PathStep> path = findPath(code, handshake.offerReturn, handshake.acceptSite);
  if (!path.empty() && path.back().instruction.address == handshake.acceptSite)
    return true;
  // It may be too far for a path.
  FlowGraph graph(code);
  return graph.leadsTo(graph.at(handshake.offerReturn), graph.at(handshake.acceptSite));
}

std::string functionName(const Program& program, CodeAddress code) {
  const std::string name = program.locate(code).function;
  return name.empty() ? "the callee" : displayName(name);
}

SiteFault blameCallee(const Program& program, const Handshake& handshake, const Instruction& call) {
  const std::string callee = functionName(program, call.address);
  const std::string_view called = program.nameAt(handshake.offerFunction);
  const bool callsOffer =
      call.address == handshake.offerSite &&
      (called == name(handshake.offer) || handshake.offer != Offer::AutoreleaseReturnValue);
  if (callsOffer)
    return {
        Reason::OfferNotTailCalled, call.address,
        fmt::format("calls {} instead of tail-calling it, so the runtime takes {} itself for the "
                    "caller",
                    name(handshake.offer), callee),
        "Make the offer the callee's last act, reached by a jump. Any work after it, such as a "
        "stack protector's check or a clean-up, keeps a compiler from that."};
  return {Reason::ReturnedIndirectly, call.address,
          fmt::format("gets the object in {}, which returns it to the accepting caller without an "
                      "accept and an offer of its own",
                      callee),
          "Make this call a tail call, or accept the object here and offer it again."};
}

/// Whether the accept would succeed if the offer returned to the last call before it.
bool callerIsReady(const Run& run, const Handshake& handshake) {
  constexpr int farthest = 64;
  const Program& program = *run.program;
  std::optional<Instruction> call = program.before(handshake.acceptSite);
  for (int seen = 0; call && call->flow != Flow::Call && seen < farthest; ++seen)
    call = program.before(call->address);
  if (!call || call->flow != Flow::Call)
    return true; // Nothing is known against it.
  if (run.platform.design() == Design::ReturnAddress)
    return compareReturnAddresses(run.platform, program.memory(), *handshake.accept, call->next(),
                                  handshake.acceptReturn)
        .passed();
  return checkCaller(run.platform, program.memory(), call->next(), {}).result !=
         CheckResult::WrongBytes;
}

SiteFault findFault(const Run& run, const Handshake& handshake) {
  const Program& program = *run.program;
  const std::optional<Instruction> call = program.before(handshake.offerReturn);
  if (isOfferedInside(handshake))
    return {Reason::OfferNotTailCalled, handshake.offerSite,
            fmt::format("leads to {}, which in this release autoreleases before it returns, not as "
                        "a tail call",
                        program.nameAt(handshake.offerFunction)),
            "No handshake can elide that. Only a pool closer to it frees the object sooner."};
  if (isOfferedToLibrary(handshake) && !handshake.accept)
    return {Reason::NoAccept, handshake.offerSite,
            "returns to the system's code, which has called it and is taken to have no accept",
            "No change to this function can elide that. Only a pool closer to it frees the object "
            "sooner."};
  if (!call && handshake.accept)
    return {Reason::NoAccept, handshake.offerSite,
            "returns to the runtime, which has called the method for the program, as an "
            "NSInvocation does, and has no accept",
            "Reach the method by a message or by forwardingTargetForSelector:, which jump to it."};
  if (!call)
    return {Reason::NoAccept, handshake.offerSite,
            "hands the object to a caller outside the program, which has no accept",
            "Add a caller that accepts the result."};
  if (!handshake.accept)
    return explainUnaccepted(run, handshake, *call);
  const std::optional<CodeAddress> hooked = hookedCall(handshake);
  if (!hooked && !acceptFollows(program, handshake)) {
    SiteFault fault = blameCallee(program, handshake, *call);
    if (!callerIsReady(run, handshake))
      fault.remedy += fmt::format(
          " The caller must also follow its call directly with `{}` and {}.",
          markerFor(program.target(), handshake.acceptSite).assembly, name(Accept::Retain));
    return fault;
  }
  const bool unbound =
      handshake.check && program.nameAt(program.codeAt(handshake.check->pointee)) == binderName;
  return diagnoseSite(run.platform, ProgramCode(program),
                      {handshake.offerReturn, *handshake.accept,
                       hooked.value_or(handshake.acceptSite), handshake.check, unbound});
}

std::optional<SiteFault> faultOf(const Run& run, const Handshake& handshake) {
  constexpr Reason vague[] = {Reason::NoMarker, Reason::NotAStub, Reason::WrongPointer,
                              Reason::WrongDistance};
  if (std::ranges::find(vague, handshake.reason) != std::end(vague))
    return findFault(run, handshake);
  // These reasons say what became of the object, and stay. The fault says why no accept came.
  const bool waitedInVain =
      handshake.reason == Reason::Displaced || handshake.reason == Reason::PoolPushed;
  const bool wasCounted =
      handshake.outcome == Outcome::Pooled ||
      (handshake.outcome == Outcome::Unclaimed && run.platform.design() == Design::ReturnAddress);
  if (handshake.accept ||
      !(waitedInVain || (wasCounted && isForOutParameter(*run.program, handshake))))
    return std::nullopt;
  SiteFault fault = findFault(run, handshake);
  fault.reason = handshake.reason;
  return fault;
}

} // namespace

bool isOfferedToLibrary(const Handshake& handshake) {
  return handshake.offerReturn == HostFunctions::returned;
}

CodeAddress callSiteOf(const Run& run, const Handshake& handshake) {
  if (isOfferedInside(handshake))
    return handshake.offerSite;
  const std::optional<Instruction> call = run.program->before(handshake.offerReturn);
  return call ? call->address : CodeAddress::Null;
}

CodeAddress callSiteOf(const Run& run, const CallStack& stack) {
  return callSiteOf(run, Handshake{.offerSite = stack.offerSite,
                                   .offerFunction = stack.offerFunction,
                                   .offerReturn = stack.returns.front()});
}

void diagnose(Run& run) {
  // A loop meets the same site again and again.
  using Site = std::tuple<CodeAddress, CodeAddress, CodeAddress, std::optional<Accept>, Address,
                          Reason, Offer, CodeAddress>;
  std::map<Site, std::optional<SiteFault>> known;
  const auto narrowDown = [&](Handshake& handshake) {
    const auto [entry, isNew] = known.try_emplace(
        {handshake.offerSite, handshake.offerReturn, handshake.acceptSite, handshake.accept,
         handshake.check ? handshake.check->pointee : Address::Null, handshake.reason,
         handshake.offer, handshake.offerFunction});
    if (isNew)
      entry->second = faultOf(run, handshake);
    if (entry->second)
      handshake.reason = entry->second->reason;
    return entry->second;
  };
  for (Handshake& handshake : run.record.handshakes)
    run.faults.push_back(narrowDown(handshake));
  for (Tally& tally : run.record.tallies)
    run.tallyFaults.push_back(narrowDown(tally.example));
}

} // namespace elision
