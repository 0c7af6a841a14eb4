#include "elision/tools/report/json_report.h"

#include "elision/emulator/explain/diagnosis.h"
#include "elision/emulator/explain/event.h"
#include "elision/emulator/explain/handshake.h"
#include "elision/emulator/explain/holders.h"
#include "elision/emulator/explain/mend_trial.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/emulator/explain/problem.h"
#include "elision/emulator/explain/result.h"
#include "elision/scenarios/peak_figures.h"
#include "elision/tools/report/throws_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace elision {
namespace {

constexpr int reportFormat = 1;

Json idOrNull(ObjectId id) {
  return id == ObjectId::None ? Json() : Json(number(id));
}

Json checkJson(const CodeRead& check) {
  return {{"read", check.bytes.read}, {"wanted", check.bytes.wanted}, {"passed", check.passed}};
}

Json handshakeJson(const Run& run, const Handshake& handshake, const Explanation& explanation) {
  const auto& [check, distance] = explanation.evidence;
  return {{"object", idOrNull(handshake.object)},
          {"outcome", name(handshake.outcome)},
          {"reason", name(handshake.reason)},
          {"explanation", explanation.joined()},
          {"offer", name(handshake.offer)},
          {"accept", handshake.accept ? Json(name(*handshake.accept)) : Json()},
          {"call_site", siteJson(run, callSiteOf(run, handshake))},
          {"offer_site", siteJson(run, handshake.offerSite)},
          {"accept_site", siteJson(run, handshake.acceptSite)},
          {"fault_site", siteJson(run, explanation.faultSite)},
          {"check", check ? checkJson(*check) : Json()},
          {"distance", distance ? Json(distance->found) : Json()},
          {"thread", number(handshake.thread)}};
}

/// Gives the handshakes by index. A loop makes many that differ only in object and thread, and
/// explaining one is slow.
auto handshakesOf(const Run& run) {
  using Likeness = std::tuple<Reason, Offer, std::optional<Accept>, std::array<CodeAddress, 7>>;
  return [&run, known = std::map<Likeness, Json>()](std::size_t index) mutable {
    constexpr std::size_t mostKnown = 1000;
    const Handshake& each = run.record.handshakes[index];
    if (known.size() == mostKnown || each.outcome == Outcome::Mismatched)
      known.clear();
    const auto [entry, isNew] = known.try_emplace(
        {each.reason, each.offer, each.accept,
         std::array{each.offerSite, each.offerFunction, each.offerReturn, each.acceptSite,
                    each.acceptReturn, each.settledSite,
                    CodeAddress(each.check ? each.check->pointee : Address::Null)}});
    if (isNew)
      entry->second = handshakeJson(run, each, explainHandshake(run, index));
    Json json = entry->second;
    json["object"] = idOrNull(each.object);
    json["thread"] = number(each.thread);
    return json;
  };
}

Json trialJson(const MendTrial* trial) {
  if (trial == nullptr || !trial->obstacle.empty())
    return {};
  Json json = peakAsJson(trial->peak);
  json["problems"] = Json::array();
  for (const ProblemKind kind : trial->problems)
    json["problems"].push_back(name(kind));
  json["status"] = name(trial->status);
  json["safe"] = trial->harm.empty();
  json["same_output"] =
      trial->harm.empty() && trial->status == Status::Returned ? Json(!trial->otherOutput) : Json();
  return json;
}

Json livePartJson(const Run& run, const LivePart& part) {
  const bool isBlock = part.cls == Address::Null;
  return {{"site", siteJson(run, part.site)},
          {"class", isBlock ? "(malloc)" : run.program->className(part.cls)},
          {"objects", isBlock ? 0 : part.count},
          {"bytes", part.bytes},
          {"held_by", part.isPooled ? "pool" : "program"},
          {"holder", describeHolder(run, part)}};
}

Json callSiteJson(const Run& run, const CallSite& site) {
  const Advice advice = adviceFor(run, site);
  Json json{
      {"site", siteJson(run, site.call)},
      {"totals", totalsAsJson(site.totals)},
      {"reasons", Json::object()},
      {"entries_at_peak", site.entriesAtPeak},
      {"bytes_at_peak", censusOf(run) != nullptr ? Json(site.bytesAtPeak) : Json()},
      {"mend", textOrNull(advice.mend)},
      {"mend_tried", trialJson(advice.trial)},
      {"mend_obstacle", advice.trial != nullptr ? textOrNull(advice.trial->obstacle) : Json()},
      {"loop", siteJson(run, advice.loop.value_or(CodeAddress::Null))},
      {"examples", Json::array()}};
  for (const auto& [reason, count] : site.reasons)
    json["reasons"][std::string(name(reason))] = count;
  for (const std::size_t index : site.tallies) {
    const Tally& tally = run.record.tallies[index];
    Json example = handshakeJson(run, tally.example, explainTally(run, index));
    example["number"] = fmt::underlying(tally.first);
    example["count"] = tally.count;
    json["examples"].push_back(std::move(example));
  }
  return json;
}

Json peakPartJson(const Run& run, const PeakPart& part) {
  return {{"site", siteJson(run, part.call)},
          {"class", run.program->className(part.cls)},
          {"push", run.program->locate(part.push).inProgram ? siteJson(run, part.push) : Json()},
          {"in_pool", part.push != Address::Null},
          {"entries", part.entries}};
}

Json entryJson(const Run& run, const PoolEntry& entry) {
  if (entry.isBoundary())
    return {{"boundary", true}};
  return {{"object", idOrNull(entry.object)},
          {"class", run.program->className(entry.cls)},
          {"count", entry.count}};
}

Json objectJson(const Run& run, const ObjectSummary& object) {
  Json json{{"id", number(object.id)},
            {"class", run.program->className(object.cls)},
            {"retain_count", object.retainCount},
            {"deallocated", object.deallocated}};
  if (object.invented)
    json["invented"] = true;
  return json;
}

Json printJson(const Run& run, const PoolPrint& print) {
  Json entries = Json::array();
  for (const PoolEntry& entry : print.entries)
    entries.push_back(entryJson(run, entry));
  return {{"entries", std::move(entries)}, {"text", print.text}, {"thread", number(print.thread)}};
}

Json cycleJson(const Run& run, const std::vector<CycleLink>& cycle) {
  constexpr std::string_view kinds[] = {"field", "capture", "block-variable", "element",
                                        "association"};
  Json json;
  for (const CycleLink& link : cycle)
    json.push_back({{"object", number(link.owner)},
                    {"class", run.program->className(link.cls)},
                    {"through", kinds[static_cast<std::size_t>(link.kind)]},
                    {"field", textOrNull(link.name)},
                    {"block", siteJson(run, link.function)}});
  return json;
}

Json problemJson(const Run& run, const Problem& problem) {
  Json history = Json::array();
  for (const Event& event : problem.history)
    history.push_back(describePlace(run, event.site) + ": " + explainEvent(run, event));
  return {{"kind", name(problem.kind)},
          {"object", idOrNull(problem.object)},
          {"explanation", explainProblem(run, problem)},
          {"site", siteJson(run, problem.site)},
          {"history", std::move(history)},
          {"thread", number(problem.thread)},
          {"cycle", cycleJson(run, problem.cycle)},
          {"held_by", idOrNull(problem.heldBy)}};
}

Json stepJson(const Run& run, const TraceStep& step) {
  switch (step.kind) {
  case TraceStep::Kind::Instruction: return siteJson(run, step.address);
  case TraceStep::Kind::Call: return {{"call", run.program->nameAt(step.address)}};
  case TraceStep::Kind::Event:
    return {{"event", explainEvent(run, run.trace.events[step.index].event)},
            {"thread", number(run.trace.events[step.index].event.thread)}};
  case TraceStep::Kind::Log: break;
  }
  return {{"log", run.log[step.index]}};
}

Json unreachedJson(const Run& run, const Unreached& accept) {
  return {{"site", siteJson(run, accept.site)}, {"explanation", accept.explanation}};
}

/// The pool of a run that was cut off may have millions of entries, and says nothing by them.
std::size_t poolEntriesListed(const Run& run) {
  constexpr std::size_t mostAtLimit = 100'000;
  const std::size_t size = run.record.pool.size();
  return run.status == Status::Limit ? std::min(size, mostAtLimit) : size;
}

Json doubtJson(const Run& run, const Doubt& doubt) {
  Json kinds = Json::array();
  for (const Guess::Kind kind : doubt.kinds)
    kinds.push_back(Guess::kindNames[static_cast<std::size_t>(kind)]);
  return {{"name", doubt.name},
          {"kinds", std::move(kinds)},
          {"site", siteJson(run, doubt.site)},
          {"explanation", doubt.explanation},
          {"remedy", doubt.remedy}};
}

} // namespace

Json siteJson(const Run& run, CodeAddress code) {
  if (code == CodeAddress::Null)
    return {};
  const Location at = run.program->locate(code);
  return {{"address", hexText(at.address)},
          {"function", textOrNull(at.function)},
          {"offset", at.offset},
          {"file", textOrNull(at.file)},
          {"line", at.line == 0 ? Json() : Json(at.line)},
          {"instruction", quoteInstruction(run, code)}};
}

void addGuessed(Json& report, const Guessed& guessed) {
  report["conclusive"] = guessed.isConclusive();
  report["guessed"] = {{"stand_ins", sumOf(guessed.standIns)}, {"assumed", sumOf(guessed.assumed)}};
  report["peak_if_pooled"] = guessed.peakIfPooled;
}

Json totalsAsJson(const Totals& totals) {
  Json json;
  for (std::size_t index = 0; index < outcomeNames().size(); ++index)
    json[std::string(outcomeNames()[index])] = totals.byOutcome[index];
  return json;
}

Json peakAsJson(const Level& peak) {
  Json json;
  for (const PeakFigure& figure : peakFigures)
    json[std::string(figure.key)] = peak.*figure.member;
  return json;
}

Json reportAsJson(const Run& run, JsonWriter& writer, bool withTrace) {
  const auto listOf = [&]<class Items>(Items&& items, auto convert) {
    return writer.listOf(std::forward<Items>(items), std::bind_front(convert, std::cref(run)));
  };
  const RunResult result = resultOf(run);
  std::vector<CallSite> sites = callSitesOf(run);
  const Record& record = run.record;
  const Counters& counters = record.counters;
  Json report{{"format", reportFormat},
              {"target", info(run.platform.target()).name},
              {"runtime", run.platform.release().name()},
              {"design", name(run.platform.design())},
              {"binding", bindingNames[static_cast<std::size_t>(run.binding)]},
              {"status", name(result.status)}};
  report["stop"] = result.hasStopped() ? Json{{"explanation", result.stop},
                                              {"site", siteJson(run, result.stopSite)}}
                                       : Json();
  report["totals"] = totalsAsJson(result.totals);
  report["inferred"] = run.platform.isInferred();
  report["threads"] = record.threads;
  report["peak"] = peakAsJson(result.peak);
  report["pool_at_peak"] = listOf(peakPartsOf(sites), peakPartJson);
  const Census* census = censusOf(run);
  report["live_at_peak"] = census != nullptr ? listOf(livePartsOf(*census), livePartJson) : Json();
  report["call_sites"] = listOf(std::move(sites), callSiteJson);
  report["handshakes"] = writer.list(record.handshakes.size(), handshakesOf(run));
  report["unreached"] = listOf(run.unreached, unreachedJson);
  report["pool_prints"] = listOf(record.poolPrints, printJson);
  report["pool"] = listOf(std::span(record.pool).first(poolEntriesListed(run)), entryJson);
  report["slot"] = idOrNull(record.slot);
  report["objects"] = listOf(record.objects, objectJson);
  report["log"] = writer.listOf(run.log, std::identity());
  report["stand_ins"] = result.standIns;
  report["rests_on"] = result.restsOn;
  addGuessed(report, result.guessed);
  report["doubts"] = Json::array();
  for (const Doubt& doubt : result.guessed.doubts)
    report["doubts"].push_back(doubtJson(run, doubt));
  report["problems"] = listOf(record.problems, problemJson);
  report["exceptions"] = throwsAsJson(run);
  report["uncaught"] = uncaughtAsJson(run);
  report["no_pool"] = result.noPool;
  report["missing_pools"] = missingPoolsAsJson(run);
  for (const CostFigure& figure : costFigures())
    report["cost"][std::string(figure.key)] = figure.of(run);
  report["omitted"] = {{"handshakes", counters.handshakes - record.handshakes.size()},
                       {"objects", counters.objects - record.objects.size()},
                       {"problems", counters.problems - record.problems.size()},
                       {"pool", record.pool.size() - poolEntriesListed(run)}};
  report["notes"] = run.notes;
  if (withTrace)
    report["trace"] = {{"capped", run.trace.capped}, {"steps", listOf(run.trace.steps, stepJson)}};
  return report;
}

void writeReportAsJson(const Run& run, bool withTrace, const TextSink& sink) {
  JsonWriter writer;
  writer.write(reportAsJson(run, writer, withTrace), sink);
}

} // namespace elision
