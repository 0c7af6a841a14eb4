// The profile as text: what the report of a long run leads with, and the stacks of a flame graph.
#include "elision/emulator/explain/doubt.h"
#include "elision/emulator/explain/holders.h"
#include "elision/emulator/explain/mend.h"
#include "elision/emulator/explain/phrases.h"
#include "elision/emulator/explain/pooled_stacks.h"
#include "elision/tools/report/text_report.h"

#include <fmt/format.h>

namespace elision {
namespace {

constexpr std::size_t sitesInFull = 5, sitesInBrief = 15;

std::string placeOfSite(const Run& run, const CallSite& site) {
  const CodeAddress code = codeOfSite(run, site);
  return code == CodeAddress::Null ? "a caller outside the program" : describePlace(run, code);
}

std::string siteText(const Run& run, const CallSite& site, const Palette& palette) {
  const Advice advice = adviceFor(run, site);
  std::string text = fmt::format(
      "{} at {} [{}]\n", palette(Tone::Warning, grouped(site.totals[Outcome::Pooled]) + " pooled"),
      printable(placeOfSite(run, site)),
      describe(run.record.tallies[site.tallies.front()].example.reason));
  text += sourceLineAsText(run, codeOfSite(run, site), palette);
  if (site.copies > 0)
    text += labelled("with", counted(site.copies, "more call") + " like it on that line");
  if (site.bytesAtPeak > 0)
    text +=
        labelled("keeps", counted(site.bytesAtPeak, "byte") + " alive, with what its objects own");
  text += labelled("at peak", describePeakParts(run, site)) +
          labelled("from", describeCallers(run, site)) + labelled("cause", advice.cause) +
          labelled("mend", advice.mend);
  if (advice.loop)
    text += sourceLineAsText(run, *advice.loop, palette);
  return text + labelled("tried", advice.tried) + labelled("besides", advice.alternative) + '\n';
}

/// Whether the pool is the cause, and the parts that make up the peak.
std::string holdersText(const Run& run, const PeakVerdict& verdict, const Palette& palette) {
  if (verdict.sentence.empty())
    return "";
  std::string text = palette(Tone::Strong, verdict.sentence) + "\n\n";
  std::uint64_t rest = run.record.profile.peak.liveBytes;
  for (const LivePart& part : mainLivePartsOf(run, *censusOf(run))) {
    rest -= part.bytes;
    text += fmt::format("{} in {}\n", palette(Tone::Warning, counted(part.bytes, "byte")),
                        printable(describeLivePart(run, part)));
    text +=
        sourceLineAsText(run, part.site, palette) + labelled("held by", describeHolder(run, part));
  }
  if (rest > 0)
    text += fmt::format("{} in all else; --json lists it.\n", counted(rest, "byte"));
  return text + '\n';
}

} // namespace

std::string profileAsText(const Run& run, const Palette& palette) {
  std::string text = palette(Tone::Strong, "Peak: " + describeLevel(run.record.profile.peak));
  if (const std::string bound = describePeakIfPooled(guessedOf(run), run.record.profile.peak);
      !bound.empty())
    text += palette(Tone::Warning, bound);
  const Census* census = censusOf(run);
  const PeakVerdict verdict = census != nullptr ? verdictOnPeak(run, *census) : PeakVerdict{};
  const bool isInnocent = !verdict.sentence.empty() && !verdict.poolIsCause;
  text += "\n\n" + holdersText(run, verdict, palette);
  const std::vector<CallSite> sites = culpritsOf(run);
  for (std::size_t index = 0; index < std::min(sites.size(), sitesInFull + sitesInBrief); ++index) {
    const CallSite& site = sites[index];
    text += index < sitesInFull && (site.pilesUp() || !isInnocent)
                ? siteText(run, site, palette)
                : fmt::format("{} pooled at {}, {} at the peak\n",
                              grouped(site.totals[Outcome::Pooled]),
                              printable(placeOfSite(run, site)), grouped(site.entriesAtPeak));
  }
  if (sites.size() > sitesInFull + sitesInBrief)
    text += fmt::format("And {} that pooled; --json lists them.\n",
                        counted(sites.size() - sitesInFull - sitesInBrief, "more site"));
  return text.ends_with("\n\n") ? text : text + '\n';
}

std::string foldedStacks(const Run& run) {
  std::string text;
  for (const auto& [frames, count] : pooledStacksOf(run)) {
    for (std::string frame : frames) {
      std::ranges::replace(frame, ';', ',');
      text += printable(frame) + ';';
    }
    text.back() = ' ';
    text += std::to_string(count) + '\n';
  }
  return text;
}

} // namespace elision
