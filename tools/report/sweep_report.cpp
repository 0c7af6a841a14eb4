#include "elision/tools/report/sweep_report.h"

#include "elision/emulator/base/demangle.h"
#include "elision/emulator/base/swift_symbol.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/tools/report/json_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <map>

namespace elision {
namespace {

using sweep::Failure;
using SweepFinding = sweep::Finding;
using SweepKind = sweep::Finding::Kind;
using sweep::SiteTally;
using sweep::SweepReport;
using sweep::SweptFunction;

constexpr int sweepFormat = 1;
constexpr std::size_t mostOfEachCause = 10;

/// In the order of the kinds.
constexpr std::string_view sweepKindNames[] = {"problem",       "stop",        "pooled",
                                               "system-pooled", "unfinished",  "unchecked",
                                               "unreached",     "unsupported", "never-returns"};

Json addressesJson(const std::vector<Address>& addresses) {
  Json list = Json::array();
  for (const Address address : addresses)
    list.push_back(hexText(address));
  return list;
}

Json failuresJson(const std::vector<Failure>& failures) {
  Json list = Json::array();
  for (const Failure& failure : failures)
    list.push_back({{"kind", failure.kind}, {"explanation", failure.explanation}});
  return list;
}

Json sweptFunctionJson(const SweepReport& report, const SweptFunction& function) {
  Json sites = Json::array();
  Json offers = Json::array();
  for (const SiteTally& tally : function.tallies)
    (tally.isAtAccept ? sites : offers)
        .push_back(
            {{"address", hexText(tally.address)},
             {"outcome", name(tally.outcome)},
             {"reason", name(tally.reason)},
             {"file", report.files[tally.file]},
             {"count", tally.count},
             {"supposed", tally.isSupposed},
             {"called_offer",
              tally.calledOffer == Address::Null ? Json() : Json(hexText(tally.calledOffer))},
             {"called_offer_file", tally.calledOffer == Address::Null
                                       ? Json()
                                       : Json(report.files[tally.calledOfferFile])},
             {"owed_accept", tally.isOwedAccept}});
  return {{"name", function.name},
          {"swift_name", textOrNull(swiftNameOr(function.name))},
          {"file", report.files[function.file]},
          {"address", hexText(function.address)},
          {"size", function.size},
          {"status", name(function.status)},
          {"stop", function.status == Status::Returned
                       ? Json()
                       : Json{{"explanation", function.explanation},
                              {"guessed", function.statusIsGuessed},
                              {"never_returns", function.neverReturns},
                              {"unsupported", function.isUnsupported}}},
          {"problems", failuresJson(function.problems)},
          {"guessed", failuresJson(function.guessed)},
          {"totals", totalsAsJson(function.totals())},
          {"sites", std::move(sites)},
          {"offers", std::move(offers)},
          {"unreached", addressesJson(function.unreached)},
          {"unchecked", addressesJson(function.unchecked)},
          {"tries", function.tries}};
}

Json sweepFindingJson(const sweep::Review& review, const SweepFinding& finding) {
  return {{"kind", sweepKindNames[static_cast<std::size_t>(finding.kind)]},
          {"cause", textOrNull(finding.cause)},
          {"function", finding.function->name},
          {"file", review.report.files[finding.file]},
          {"address", hexText(finding.address)},
          {"new", finding.isNew}};
}

std::string sweptPlace(const SweepReport& report, std::size_t file, Address address) {
  const std::string& path = report.files[file];
  return hexText(address) +
         (report.files.size() > 1 ? " in " + path.substr(path.rfind('/') + 1) : "");
}

std::string share(std::size_t part, std::size_t whole, std::string_view noun) {
  return fmt::format("{} of {}", grouped(part), counted(whole, noun));
}

std::string poolingHeading(const SweepFinding& finding) {
  const SiteTally& tally = *finding.tally;
  if (finding.cause == sweep::neverAccepted)
    return "never accepted, so the object is pooled or leaks";
  if (tally.reason == Reason::Displaced)
    return "pooled: another object was offered before the accept";
  if (tally.reason == Reason::PoolPushed)
    return "pooled: a pool was pushed before the accept";
  const bool isMethods =
      finding.kind == SweepKind::SystemPooled && tally.reason == Reason::OfferNotTailCalled;
  return fmt::format("{}: {}{}", name(tally.outcome), finding.cause,
                     isMethods ? ", by a method of the system's" : "");
}

std::string headingOf(const SweepFinding& finding) {
  switch (finding.kind) {
  case SweepKind::Problem:
  case SweepKind::Fault: return finding.cause;
  case SweepKind::Pooled:
  case SweepKind::SystemPooled: return poolingHeading(finding);
  case SweepKind::Unfinished:
  case SweepKind::Unsupported: return "did not return";
  case SweepKind::Unchecked: return "has code that may pool, which no try reached";
  case SweepKind::Unreached: return "has accepts that no try reached, which scan finds intact";
  case SweepKind::NeverReturns: break;
  }
  return "can only trap, throw or loop for ever";
}

/// The new findings of some neighbouring kinds, under a heading for each cause.
std::string sweepSection(const sweep::Review& review, SweepKind first, SweepKind last,
                         std::string_view title, Tone tone, const Palette& palette) {
  std::map<std::pair<SweepKind, std::string>, std::vector<const SweepFinding*>> groups;
  for (const SweepFinding& finding : review.findings)
    if (finding.isNew && finding.kind >= first && finding.kind <= last)
      groups[{finding.kind, headingOf(finding)}].push_back(&finding);
  std::string text = groups.empty() ? "" : '\n' + palette(Tone::Strong, title) + '\n';
  for (const auto& [heading, findings] : groups) {
    text += "  " + palette(tone, heading.second) + " (" + grouped(findings.size()) + ")\n";
    for (const SweepFinding* finding :
         std::span(findings).first(std::min(findings.size(), mostOfEachCause)))
      text += wrapped(printable(describeFinding(review, *finding)), 4);
    if (findings.size() > mostOfEachCause)
      text += fmt::format("    and {} more, which --json lists\n",
                          grouped(findings.size() - mostOfEachCause));
  }
  return text;
}

/// What the result rests on, a sentence or two each.
std::vector<std::string> sweepRemarks(const sweep::Review& review) {
  const SweepReport& report = review.report;
  std::vector<std::string> remarks{fmt::format(
      "{} returned, and {} ran.", share(review.returned, report.functions.size(), "function"),
      share(review.reached, review.accepts, "accept"))};
  if (report.omitted > 0)
    remarks.push_back("It was interrupted before " + counted(report.omitted, "more function") +
                      '.');
  if (review.fixed) {
    const auto added =
        static_cast<std::size_t>(std::ranges::count(review.findings, true, &SweepFinding::isNew));
    remarks.push_back(fmt::format("Against the baseline: {} new, {} known and not listed, {} gone.",
                                  grouped(added), grouped(review.findings.size() - added),
                                  grouped(*review.fixed)));
  }
  if (review.supposed > 0)
    remarks.push_back(fmt::format(
        "To reach {}, elision pretended that a variable, or an answer from the system, had changed "
        "since the launch.",
        counted(review.supposed, "accept")));
  if (std::ranges::count(review.findings, name(Reason::UnboundPointer), &SweepFinding::cause) > 0)
    remarks.emplace_back(
        "Each function makes the first call of its process, which lazy binding "
        "pools. Without --binding lazy, the sites are judged as they are from then on.");
  remarks.insert(remarks.end(), report.notes.begin(), report.notes.end());
  remarks.emplace_back("Arguments were invented, and what nothing defines stood in.");
  return remarks;
}

} // namespace

std::string describeFinding(const sweep::Review& review, const SweepFinding& finding) {
  const SweptFunction& function = *finding.function;
  const std::string name = displayName(function.name);
  const std::string place = sweptPlace(review.report, finding.file, finding.address);
  if (finding.tally != nullptr)
    return fmt::format("{}{}, {} at {}", finding.isInCallee ? "a callee of " : "", name,
                       finding.tally->isAtAccept && finding.tally->calledOffer == Address::Null
                           ? "accepted"
                           : "offered",
                       place);
  const std::string detail = finding.kind == SweepKind::Unchecked
                                 ? "first at " + hexText(function.unchecked.front())
                             : finding.kind == SweepKind::Unreached
                                 ? share(function.unreached.size(), function.accepts, "accept")
                                 : std::string(finding.explanation);
  return fmt::format("{} ({}){}{}", name, place, detail.empty() ? "" : ": ", detail);
}

std::string sweepAsText(const sweep::Review& review, const Palette& palette) {
  using enum sweep::Finding::Kind;
  std::string text = palette(Tone::Strong, "Result: " + describeTotals(review.totals));
  if (review.withProblems > 0)
    text += palette(Tone::Bad, "; memory problems in " + counted(review.withProblems, "function"));
  text += "\n  " + describePlatform(review.report.platform) + '\n';
  for (const std::string& remark : sweepRemarks(review))
    text += wrapped(printable(remark), 2);
  const auto add = [&](SweepKind first, SweepKind last, std::string_view title, Tone tone) {
    text += sweepSection(review, first, last, title, tone, palette);
  };
  add(Problem, Pooled, "What the program did, which you can mend", Tone::Warning);
  add(SystemPooled, SystemPooled, "What Apple's code does, where only a closer pool helps",
      Tone::Warning);
  add(Unfinished, Unreached, "Where the guesses fell short, which is no fault of the program's",
      Tone::Faint);
  add(Unsupported, Unsupported, "What elision cannot run", Tone::Faint);
  add(NeverReturns, NeverReturns, "What is not meant to return", Tone::Faint);
  return text + '\n' +
         wrapped("To see one function in full: elision run FILE --entry ADDRESS; one accept: "
                 "--site ADDRESS",
                 0);
}

void writeSweepAsJson(const sweep::Review& review, const TextSink& sink) {
  const SweepReport& report = review.report;
  JsonWriter writer;
  const Json json{
      {"format", sweepFormat},
      {"target", info(report.platform.target()).name},
      {"runtime", report.platform.release().name()},
      {"accepts",
       {{"total", review.accepts}, {"reached", review.reached}, {"supposed", review.supposed}}},
      {"totals", totalsAsJson(review.totals)},
      {"findings",
       writer.listOf(review.findings, std::bind_front(sweepFindingJson, std::cref(review)),
                     JsonWriter::Layout::Rows)},
      {"fixed", review.fixed ? Json(*review.fixed) : Json()},
      {"functions",
       writer.listOf(report.functions, std::bind_front(sweptFunctionJson, std::cref(report)))},
      {"omitted", report.omitted},
      {"notes", report.notes}};
  writer.write(json, sink);
}

} // namespace elision
