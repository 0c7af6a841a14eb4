#include "elision/emulator/explain/call_sites.h"

#include "elision/emulator/base/prose.h"
#include "elision/emulator/explain/diagnosis.h"
#include "elision/emulator/explain/holders.h"
#include "elision/emulator/explain/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace elision {
namespace {

std::string describePool(const Run& run, CodeAddress push) {
  if (push == CodeAddress::Null)
    return "with no pool pushed";
  return run.program->locate(push).inProgram ? "in the pool pushed at " + describePlace(run, push)
                                             : "in a pool that a run loop or a queue pushed";
}

} // namespace

std::vector<CallSite> callSitesOf(const Run& run) {
  const std::vector<Tally>& tallies = run.record.tallies;
  std::vector<CallSite> sites;
  std::map<CodeAddress, std::size_t> numbers;
  const auto siteAt = [&](CodeAddress call) -> CallSite& {
    const auto [entry, isNew] = numbers.try_emplace(call, sites.size());
    return isNew ? sites.emplace_back(CallSite{entry->first}) : sites[entry->second];
  };
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally& tally = tallies[index];
    CallSite& site = siteAt(callSiteOf(run, tally.example));
    site.totals[tally.example.outcome] += tally.count;
    site.reasons[tally.example.reason] += tally.count;
    site.tallies.push_back(index);
  }
  std::map<StackId, std::uint64_t> bytesOfStacks;
  if (const Census* census = censusOf(run))
    for (const CensusRow& row : census->rows)
      if (const Holder& holder = census->holders[row.holder]; holder.kind == Holder::Kind::Pool)
        bytesOfStacks[holder.stack] += row.bytes;
  for (const auto& [stack, bytes] : bytesOfStacks)
    if (const auto site = numbers.find(
            callSiteOf(run, run.record.profile.stacks.at(static_cast<std::size_t>(stack))));
        site != numbers.end())
      sites[site->second].bytesAtPeak += bytes;
  // Of equal stacks, the deepest shows a recursion.
  const auto weightOf = [&](const PoolShare& share) {
    const CallSite alone{.entriesAtPeak = share.atPeak, .bytesAtPeak = bytesOfStacks[share.stack]};
    return std::tuple(alone.weight(), share.pooled, stackOf(run, share).returns.size());
  };
  for (const PoolShare& share : run.record.profile.shares) {
    CallSite& site = siteAt(callSiteOf(run, stackOf(run, share)));
    site.entriesAtPeak += share.atPeak;
    if (share.atPeak > 0)
      site.partsAtPeak[{share.cls, share.push}] += share.atPeak;
    if (site.heaviest == nullptr || weightOf(share) > weightOf(*site.heaviest))
      site.heaviest = &share;
  }
  for (CallSite& site : sites)
    std::ranges::stable_sort(site.tallies, std::greater(), [&](std::size_t index) {
      return tallies[index].example.outcome == Outcome::Pooled ? tallies[index].count : 0;
    });
  std::ranges::stable_sort(sites, std::greater(),
                           [](const CallSite& site) { return site.totals[Outcome::Pooled]; });
  return sites;
}

std::vector<CallSite> culpritsOf(const Run& run) {
  std::vector<CallSite> all = callSitesOf(run);
  std::erase_if(all, [](const CallSite& site) { return site.heaviest == nullptr; });
  std::ranges::stable_sort(all, std::greater(), &CallSite::weight);
  std::vector<CallSite> culprits;
  std::map<std::tuple<std::string, unsigned, CodeAddress, Reason, CodeAddress, Address>,
           std::size_t>
      known;
  for (const CallSite& site : all) {
    const Location at = run.program->locate(site.call);
    const Handshake& example = run.record.tallies[site.tallies.front()].example;
    const auto [entry, isNew] =
        known.try_emplace({at.file, at.line, at.line == 0 ? site.call : CodeAddress::Null,
                           example.reason, example.offerFunction, site.heaviest->cls},
                          culprits.size());
    if (isNew) {
      culprits.push_back(site);
      continue;
    }
    CallSite& worst = culprits[entry->second];
    worst.totals[Outcome::Pooled] += site.totals[Outcome::Pooled];
    worst.entriesAtPeak += site.entriesAtPeak;
    worst.bytesAtPeak += site.bytesAtPeak;
    for (const auto& [part, entries] : site.partsAtPeak)
      worst.partsAtPeak[part] += entries;
    ++worst.copies;
  }
  std::ranges::stable_sort(culprits, std::greater(), &CallSite::weight);
  return culprits;
}

std::vector<PeakPart> peakPartsOf(std::span<const CallSite> sites) {
  std::vector<PeakPart> parts;
  for (const CallSite& site : sites)
    for (const auto& [part, entries] : site.partsAtPeak)
      parts.push_back({site.call, part.first, part.second, entries});
  std::ranges::stable_sort(parts, [](const PeakPart& one, const PeakPart& other) {
    return std::tie(other.entries, one.call) < std::tie(one.entries, other.call);
  });
  return parts;
}

std::string describePeakParts(const Run& run, const CallSite& site) {
  constexpr std::size_t mostNamed = 4;
  std::vector<std::string> items;
  for (const PeakPart& part : peakPartsOf({&site, 1}))
    items.push_back(fmt::format("{} {} {}", grouped(part.entries), describeClass(run, part.cls),
                                describePool(run, part.push)));
  return items.empty() ? "none" : abridgedList(std::move(items), mostNamed, "; ");
}

CodeAddress codeOfSite(const Run& run, const CallSite& site) {
  if (site.call != CodeAddress::Null)
    return site.call;
  const auto offerOf = [&](std::size_t index) {
    return run.record.tallies[index].example.offerSite;
  };
  const CodeAddress first = offerOf(site.tallies.front());
  return std::ranges::count(site.tallies, first, offerOf) == std::ssize(site.tallies)
             ? first
             : CodeAddress::Null;
}

const CallStack& stackOf(const Run& run, const PoolShare& share) {
  return run.record.profile.stacks[static_cast<std::size_t>(share.stack)];
}

std::vector<Instruction> callsOf(const Run& run, const PoolShare& share) {
  std::vector<Instruction> calls;
  for (const CodeAddress returnAddress : stackOf(run, share).returns)
    if (std::optional<Instruction> call = run.program->before(returnAddress))
      calls.push_back(std::move(*call));
  return calls;
}

std::string describeCallers(const Run& run, const CallSite& site) {
  constexpr std::size_t mostCallers = 4;
  std::vector<std::string> places;
  for (const Instruction& call : callsOf(run, *site.heaviest))
    if (!places.empty() || call.address != site.call)
      places.push_back(describePlace(run, call.address));
  return abridgedList(std::move(places), mostCallers, ", from ");
}

} // namespace elision
