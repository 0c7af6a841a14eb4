#include "elision/emulator/scan/judge.h"

#include "elision/emulator/code/call_site.h"
#include "elision/emulator/code/value_flow.h"

#include <fmt/format.h>

#include <utility>

namespace elision::scan {
namespace {

constexpr int maxHelperDepth = 3;

/// The way to an accept from some instruction on, which may lead through helpers.
struct WayToAccept {
  std::size_t site = 0;
  /// The last is the call or jump to the accept.
  std::vector<Instruction> steps;
  /// The return address that the accept sees. Null while only jumps lead to it.
  CodeAddress acceptReturn{};
};

class AcceptJudge {
public:
  AcceptJudge(SliceContext& slice, const RuntimeCalls& calls)
      : slice_(slice), calls_(calls), helperStepsLeft_(slice.image.file().fileSize) {}

  std::vector<Site> judgeAll(FastPath fastPath) && {
    sites_.reserve(calls_.accepts.size());
    for (const RuntimeCall& call : calls_.accepts)
      judgeSite(call, fastPath);
    for (int depth = 0; depth < maxHelperDepth && !helpers_.empty(); ++depth)
      judgeCallersOfHelpers();
    for (const auto& [index, accept] : withoutCalls_)
      if (sites_[index].approaches.empty())
        sites_[index].approaches.push_back(withoutCall(accept));
    // Debug information may have given a finding's function a better name.
    for (Site& site : sites_)
      if (const Approach& deciding = site.deciding();
          deciding.finding && deciding.entry == slice_.entryOf(site.address))
        site.function = deciding.function;
    return std::move(sites_);
  }

private:
  /// Why the runtime lets `accept` take what is offered to `offerReturn`, or nothing if it does
  /// not.
  std::optional<Reason> ask(Accept accept, CodeAddress offerReturn,
                            CodeAddress acceptReturn) const {
    const Platform& platform = slice_.platform;
    if (platform.design() == Design::ReturnAddress) {
      const auto comparison =
          compareReturnAddresses(platform, slice_.image, accept, offerReturn, acceptReturn);
      if (!comparison.passed())
        return std::nullopt;
      return comparison.distanceMatches ? Reason::ReturnAddress : Reason::MarkerFallback;
    }
    const CallerCheck check =
        checkCaller(platform, slice_.image, offerReturn, BoundImage::acceptAddresses());
    if (!check.passed())
      return std::nullopt;
    return check.stub == Address::Null ? Reason::Marker : Reason::CallSequence;
  }

  /// The first release that has the accept, if the chosen one does not.
  const Release* missingUntil(Accept accept) const {
    const Release* first = firstReleases_[static_cast<std::size_t>(accept)];
    return first != nullptr && !slice_.platform.has(first->number) ? first : nullptr;
  }

  /// Where the call returns to that plainly comes before the accept `call`, and may offer.
  std::optional<CodeAddress> usualReturnAddress(const RuntimeCall& call) {
    constexpr std::int64_t longestCall = 7;
    const auto usual =
        call.directSize != 0 ? slice_.backtracker.usualReturnAddress(call.at) : std::nullopt;
    const bool mayFollowAccept =
        usual && &call != calls_.accepts.data() && *usual - (&call)[-1].at <= longestCall;
    return mayFollowAccept ? std::nullopt : usual;
  }

  void judgeSite(const RuntimeCall& call, FastPath fastPath) {
    Site site{call.at, slice_.functionName(call.at), call.callee->accept};
    const Release* needed = missingUntil(site.accept);
    const auto usual =
        fastPath == FastPath::On && needed == nullptr ? usualReturnAddress(call) : std::nullopt;
    if (const auto reason =
            usual ? ask(site.accept, *usual, call.at + call.directSize) : std::nullopt) {
      site.approaches.push_back({Verdict::Intact, name(*reason), *usual, site.function, nullptr,
                                 false, slice_.entryOf(call.at)});
      sites_.push_back(std::move(site));
      return;
    }
    const auto accept = slice_.backtracker.confirm(call.at);
    if (!accept)
      return;
    sites_.push_back(std::move(site));
    if (needed != nullptr) {
      sites_.back().approaches.push_back(notInRelease(*accept, *needed));
      return;
    }
    const WayToAccept way{sites_.size() - 1,
                          {*accept},
                          accept->flow == Flow::Call ? accept->next() : CodeAddress::Null};
    if (!judgeWaysTo(way))
      withoutCalls_.emplace_back(way.site, *accept);
  }

  /// One for each call. Where several trails lead from one call, the worst stands for them.
  std::vector<Approach> judgeTrails(std::vector<Trail>& trails, const WayToAccept& way) {
    std::vector<Approach> found;
    bool followsIntactCall = false;
    for (Trail& trail : trails) {
      const bool jumps = std::ranges::any_of(trail.steps, [](const Instruction& step) {
        return step.flow == Flow::Jump && !step.conditional;
      });
      auto approach = trail.entry ? std::nullopt : judgeTrail(trail, way);
      if (!approach)
        continue;
      // The trail that needs no jump comes first.
      followsIntactCall |= !jumps && approach->verdict == Verdict::Intact;
      approach->joins = jumps && followsIntactCall && approach->verdict == Verdict::Broken;
      const auto same = std::ranges::find(found, approach->returnAddress, &Approach::returnAddress);
      if (same == found.end())
        found.push_back(std::move(*approach));
      else if (approach->verdict > same->verdict)
        *same = std::move(*approach);
    }
    // A way on which no call yields the object is no fault while another has such a call.
    const auto yieldsNothing = [](const Approach& each) {
      return each.reason == otherObjectReason;
    };
    if (!std::ranges::all_of(found, yieldsNothing))
      std::erase_if(found, yieldsNothing);
    return found;
  }

  /// Judges each call that leads to `way`. If there is none, its function may be a helper.
  bool judgeWaysTo(const WayToAccept& way) {
    std::vector<Trail> trails = slice_.backtracker.trailsTo(way.steps.front().address);
    std::vector<Approach> found = judgeTrails(trails, way);
    std::ranges::move(found, std::back_inserter(sites_[way.site].approaches));
    if (!found.empty())
      return true;
    for (const Trail& trail : trails)
      if (trail.entry)
        helpers_.emplace(*trail.entry, WayToAccept{way.site, joined(trail, way), way.acceptReturn});
    return false;
  }

  void judgeCallersOfHelpers() {
    const auto helpers = std::exchange(helpers_, {});
    for (const Function& function : slice_.code.functions())
      slice_.code.findReferences(function, Wanted::Branches, [&](const Reference& reference) {
        const auto [first, last] = helpers.equal_range(reference.to);
        const auto branch = first != last && reference.isBranch()
                                ? slice_.backtracker.confirm(reference.at)
                                : std::nullopt;
        for (auto helper = first; branch && helper != last; ++helper) {
          WayToAccept way = helper->second;
          if (helperStepsLeft_ <= way.steps.size())
            throw InputError(
                "has more ways to its accepts through helpers than the scanner follows");
          helperStepsLeft_ -= way.steps.size();
          way.steps.insert(way.steps.begin(), *branch);
          if (way.acceptReturn == CodeAddress::Null && branch->flow == Flow::Call)
            way.acceptReturn = branch->next();
          judgeWaysTo(way);
        }
      });
  }

  static std::vector<Instruction> joined(const Trail& trail, const WayToAccept& way) {
    std::vector<Instruction> steps = trail.steps;
    steps.insert(steps.end(), way.steps.begin(), way.steps.end());
    return steps;
  }

  struct CallOnTrail {
    std::size_t index;
    bool yieldsArgument;
    /// A condition may put another object in the place of its result.
    bool mayBePassedOver;
  };

  /// The calls that may have left an offer for the accept, nearest first.
  std::vector<CallOnTrail> callsOn(const Trail& trail, const WayToAccept& way) const {
    ValueFlow flow(slice_.platform.target());
    std::vector<std::pair<std::size_t, ValueFlow::Value>> results;
    for (std::size_t index = 0; index < trail.steps.size(); ++index) {
      const Instruction& step = trail.steps[index];
      const Import* callee = step.flow == Flow::Call ? slice_.code.importCalledBy(step) : nullptr;
      flow.step(step, callee != nullptr && callee->returnsArgument());
      if (step.flow != Flow::Call || (callee != nullptr && callee->neverOffers()))
        continue;
      if (calls_.isAccept(step.address))
        results.clear(); // An earlier accept has emptied the slot.
      else
        results.emplace_back(index, flow.result());
    }
    for (const Instruction& step : std::span(way.steps).first(way.steps.size() - 1))
      if (step.flow == Flow::Call)
        flow.follow(step);
      else
        flow.step(step);
    const ValueFlow::Value argument = flow.argumentOf(way.steps.back());
    std::vector<CallOnTrail> calls;
    for (const auto& [index, result] : results)
      calls.insert(calls.begin(), {index, result.mayBe(argument), argument.isChoice});
    return calls;
  }

  std::optional<Approach> judgeTrail(Trail& trail, const WayToAccept& way) {
    std::vector<CallOnTrail> calls = callsOn(trail, way);
    if (calls.empty() || !calls.front().yieldsArgument) {
      slice_.backtracker.extend(trail);
      calls = callsOn(trail, way);
    }
    if (calls.empty())
      return std::nullopt;
    const Accept accept = sites_[way.site].accept;
    const std::vector<Instruction> steps = joined(trail, way);
    for (const CallOnTrail& call : calls) {
      const auto listing = std::span(steps).subspan(call.index);
      const auto taken = ask(accept, listing.front().next(), way.acceptReturn);
      // The oldest design compares the objects themselves.
      if (taken && slice_.platform.design() != Design::ObjectSlot &&
          (!call.yieldsArgument || call.mayBePassedOver))
        return hazard(listing, way.steps.front().address, *taken, call.yieldsArgument);
      if (call.yieldsArgument)
        return taken ? approachFrom(listing, Verdict::Intact, name(*taken))
                     : refused(listing, accept);
    }
    return otherObject(std::span(steps).subspan(calls.front().index));
  }

  using Listing = std::span<const Instruction>;

  /// `listing` begins with the call.
  Approach approachFrom(Listing listing, Verdict verdict, std::string_view reason,
                        std::optional<Finding> finding = {}) {
    const CodeAddress call = listing.front().address;
    return {verdict,
            reason,
            listing.front().next(),
            finding ? slice_.sourceName(call) : slice_.functionName(call),
            finding ? std::make_shared<Finding>(std::move(*finding)) : nullptr,
            false,
            slice_.entryOf(call)};
  }

  Approach refused(Listing listing, Accept accept) {
    const CodeAddress returnAddress = listing.front().next();
    const CallerCheck check =
        checkCaller(slice_.platform, slice_.image, returnAddress, BoundImage::acceptAddresses());
    const SiteFault fault = diagnoseSite(slice_.platform, slice_.code,
                                         {returnAddress, accept, listing.back().address, check});
    return approachFrom(listing, Verdict::Broken, name(fault.reason),
                        slice_.describe(listing, fault.instruction, fault.cause, fault.remedy));
  }

  Approach hazard(Listing listing, CodeAddress culprit, Reason taken, bool isConditional) {
    const bool byDistance = taken == Reason::ReturnAddress;
    const std::string cause = fmt::format(
        "{} another object than the call at {:#x} returns, and yet takes what that call "
        "offers, because {}. The offered object then leaks, and the accepted one lacks a retain",
        isConditional ? "may, by a condition, accept" : "accepts",
        bits(listing.front().address.address()),
        byDistance ? "their return addresses are the wanted distance apart"
                   : "the marker follows that call");
    return approachFrom(
        listing, Verdict::Hazard, name(Reason::FalseHandshake),
        slice_.describe(
            listing, culprit, cause,
            byDistance
                ? "Use objc_retain for an object that is not the result of the call just before. "
                  "Keep a helper from tail-calling the accept, as with a `nop` after the call."
                : "Put a marker only after a call whose own result is accepted next."));
  }

  Approach otherObject(Listing listing) {
    return approachFrom(
        listing, Verdict::Broken, otherObjectReason,
        slice_.describe(
            listing, listing.back().address,
            "accepts an object that is not the result of the call before it",
            "Use objc_retain here: it does the same, and can take no other object's offer."));
  }

  Approach alone(const Instruction& accept, std::string_view reason, std::string_view cause,
                 std::string_view remedy) {
    Approach approach = approachFrom({&accept, 1}, Verdict::Broken, reason,
                                     slice_.describe({&accept, 1}, accept.address, cause, remedy));
    approach.returnAddress = Address::Null;
    return approach;
  }

  Approach withoutCall(const Instruction& accept) {
    return alone(
        accept, noCallReason,
        "follows no call that could offer an object, here or in a caller within this image",
        "Accept a result in the function that made the call, directly after it. For any "
        "other object, use objc_retain.");
  }

  Approach notInRelease(const Instruction& accept, const Release& needed) {
    return alone(accept, notInReleaseReason,
                 fmt::format("calls a function that {} does not have",
                             slice_.platform.release().description()),
                 fmt::format("It came with {}. For older systems, call {} after a marker.",
                             needed.description(), name(Accept::Retain)));
  }

  SliceContext& slice_;
  const RuntimeCalls& calls_;
  const std::array<const Release*, 3> firstReleases_{firstReleaseWith(name(accepts[0])),
                                                     firstReleaseWith(name(accepts[1])),
                                                     firstReleaseWith(name(accepts[2]))};
  std::vector<Site> sites_;
  /// The sites that have no call before them in their own function.
  std::vector<std::pair<std::size_t, Instruction>> withoutCalls_;
  /// By where the helper lies. In an object, a call may not have its instruction set yet.
  std::multimap<Address, WayToAccept> helpers_;
  /// Steps through helpers are limited to one for each byte of the image.
  std::size_t helperStepsLeft_;
};

} // namespace

std::vector<Site> judgeAccepts(SliceContext& slice, const RuntimeCalls& calls, FastPath fastPath) {
  return AcceptJudge(slice, calls).judgeAll(fastPath);
}

} // namespace elision::scan
