#include "elision/tools/cli/commands.h"

#include "elision/emulator/base/files.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/macho/macho.h"
#include "elision/emulator/names.h"
#include "elision/emulator/review/reproducer.h"
#include "elision/emulator/review/stored_report.h"
#include "elision/tools/cli/compile_flags.h"
#include "elision/tools/cli/values.h"
#include "elision/tools/report/scan/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <set>

namespace elision {
namespace {

using scan::Kind;
using scan::ScanReport;

/// What --fail-on can name, and the kinds of finding that each fails on besides its own. A hazard
/// is worse than a broken site, and an image whose sites were not found may have either.
const std::pair<Kind, std::vector<Kind>> scanGates[] = {
    {Kind::Broken, {Kind::Hazard, Kind::NoSite}},
    {Kind::Hazard, {Kind::NoSite}},
    {Kind::LostAccept, {}},
    {Kind::JoiningCall, {}},
    {Kind::CalledOffer, {}},
    {Kind::NewerImport, {}},
    {Kind::Skipped, {Kind::NoSite}},
    {Kind::NoAccept, {}},
};

struct ScanSettings {
  scan::ScanOptions options;
  CompileFlags compile;
  scan::ReplayFlags replay;
  bool json = false;
  scan::TextOptions text;
  scan::BuildMatrix matrix;
  /// The operands of --target, each a name or a pattern.
  std::vector<std::string> targetPatterns;
  /// The last is the one under test.
  std::vector<std::string> compilers;
  bool requiresAccepts = false;
  std::string expected;
  std::string reproducers;
  std::set<Kind> failing;
  std::string baseline;
  std::string sarif;
  std::string junit;
};

template <class Value>
void addOnce(std::vector<Value>& list, const Value& value) {
  if (std::ranges::find(list, value) == list.end())
    list.push_back(value);
}

void tellSkipped(std::span<const scan::Skipped> skipped) {
  for (const scan::Skipped& each : skipped)
    fmt::print(stderr, "elision: {}\n", printable(each.description()));
}

/// Each name or pattern that the user gave must stand for some slice, or nothing has checked it.
void requireSlices(const ScanReport& report, const ScanSettings& settings,
                   const std::vector<std::string>& paths) {
  if (report.slices.empty() && !report.skipped.empty()) {
    tellSkipped(std::span(report.skipped).first(report.skipped.size() - 1));
    throw InputError(printable(report.skipped.back().description()));
  }
  std::vector<std::string_view> found;
  for (const scan::SliceReport& slice : report.slices)
    addOnce(found, macho::processorName(slice.target));
  for (const scan::Skipped& skipped : report.skipped)
    if (!skipped.processor.empty())
      addOnce(found, std::string_view(skipped.processor));
  for (const std::string_view other : report.otherProcessors)
    addOnce(found, other);
  const std::string where = fmt::format("{}", fmt::join(paths, ", "));
  if (found.empty())
    throw InputError(where, "holds no Mach-O file");
  for (const std::string& pattern : settings.targetPatterns)
    if (std::ranges::none_of(parseTargets(pattern), [&](Target target) {
          return std::ranges::count(found, macho::processorName(target)) > 0;
        }))
      throw InputError(
          where, fmt::format("no slice for {}, only for {}", pattern, fmt::join(found, ", ")));
}

/// What follows `--` is for the compiler if there is source to compile, and else is more paths.
std::vector<std::string> takePaths(ScanSettings& settings, const Arguments& arguments) {
  std::vector<std::string> paths = arguments.operands;
  const bool compiles =
      !arguments.passedOn.empty() && std::ranges::any_of(paths, [](const std::string& path) {
        return path == "-" || isSource({path});
      });
  std::ranges::copy(arguments.passedOn,
                    std::back_inserter(compiles ? settings.compile.clangFlags : paths));
  if (settings.compilers.size() > 2)
    throw InputError("--clang takes one compiler, or two to compare");
  if (settings.compilers.size() == 2 && !settings.baseline.empty())
    throw InputError(
        "the first of two compilers is the baseline, so --baseline cannot be given too");
  if (!settings.compilers.empty()) {
    settings.compile.clang = settings.compilers.back();
    settings.replay.build.insert(settings.replay.build.end(),
                                 {"--clang", settings.compilers.back()});
  }
  if (settings.matrix.levels.empty())
    settings.matrix.levels = {settings.options.build.optimisation};
  if (!settings.compile.clangFlags.empty())
    settings.replay.build.emplace_back("--");
  std::ranges::copy(settings.compile.clangFlags, std::back_inserter(settings.replay.build));
  settings.compile.applyTo(settings.options.build);
  if (paths.empty())
    throw InputError("scan needs a file or a folder; see 'elision scan --help'");
  return paths;
}

scan::ScanOptions watched(scan::ScanOptions options, ProgressLine& progress) {
  options.progress = [&](std::size_t done, std::size_t total, std::string_view path) {
    progress.show(fmt::format("Scanned {} of {}: {:.48}", grouped(done), grouped(total),
                              printable(path.substr(path.rfind('/') + 1))));
  };
  return options;
}

ScanReport scanWatched(const std::vector<std::string>& paths, const ScanSettings& settings) {
  ProgressLine progress;
  return scan::scanBuilds(paths, watched(settings.options, progress), settings.matrix);
}

void requireSource(const ScanReport& report, std::string_view what) {
  if (std::ranges::none_of(report.slices,
                           [](const auto& slice) { return slice.source != nullptr; }))
    throw InputError(fmt::format("{} needs source or IR to compile, and none was given", what));
}

void compareCompilers(scan::Review& review, const ScanSettings& settings) {
  requireSource(review.report, "--clang with two compilers");
  ProgressLine progress;
  scan::ScanOptions options = watched(settings.options, progress);
  options.build.clang = settings.compilers.front();
  const ScanReport earlier = scan::compileAgain(review.report, options);
  review.compareWith(scan::Review(earlier).asBaseline());
  review.compilers.emplace(settings.compilers.front(), settings.compilers.back());
}

void writeReproducers(scan::Review& review, const ScanSettings& settings) {
  requireSource(review.report, "--reproducer");
  std::vector<std::string> notes;
  {
    ProgressLine progress;
    progress.show("Cutting reproducers down");
    notes = scan::writeReproducers(review, settings.options,
                                   {settings.reproducers,
                                    llvm::sys::fs::getMainExecutable("elision", nullptr),
                                    [&](std::size_t done, std::size_t total) {
                                      progress.show(fmt::format("Cut down {} of {} reproducers",
                                                                grouped(done), grouped(total)));
                                    }});
  }
  for (const std::string& note : notes)
    fmt::print(stderr, "elision: {}\n", printable(note));
}

/// A gate that found nothing has answered only for what was scanned.
ExitStatus judgeSkipped(const scan::Review& review) {
  const auto isUnchecked = [](const scan::Entry& entry) {
    return entry.isNew && entry.kind == Kind::Skipped;
  };
  const auto first = std::ranges::find_if(review.entries, isUnchecked);
  if (first == review.entries.end())
    return ExitStatus::Fine;
  const auto others = std::count_if(first + 1, review.entries.end(), isUnchecked);
  std::fflush(stdout);
  fmt::print(
      stderr,
      "elision: --fail-on cannot tell: {}{} could not be scanned ({}). Make what was skipped "
      "readable, leave it out, or accept it with a --baseline that lists it.\n",
      printable(first->path), others == 0 ? "" : fmt::format(" and {} more", others),
      printable(first->explanation));
  return ExitStatus::Stopped;
}

ExitStatus runScan(ScanSettings& settings, const Arguments& arguments) {
  const std::vector<std::string> paths = takePaths(settings, arguments);
  std::optional<scan::Baseline> baseline;
  if (!settings.baseline.empty())
    baseline = scan::readBaseline(settings.baseline, settings.options, settings.matrix);
  const ScanReport report = scanWatched(paths, settings);
  requireSlices(report, settings, paths);
  scan::Review review(report, settings.replay);
  if (baseline)
    review.compareWith(*baseline);
  if (settings.compilers.size() == 2)
    compareCompilers(review, settings);
  if (settings.requiresAccepts)
    review.requireAccepts();
  if (!settings.reproducers.empty())
    writeReproducers(review, settings);

  const auto fails = [&](const scan::Entry& entry) {
    return entry.isNew && settings.failing.contains(entry.kind);
  };
  if (!settings.sarif.empty())
    writeFile(settings.sarif, scan::asSarif(review, std::filesystem::current_path()));
  if (!settings.sarif.empty() && review.entries.size() > scan::mostSarifResults)
    fmt::print(stderr,
               "elision: {} has the worst {} findings, which is all that GitHub accepts, and "
               "leaves out {}\n",
               printable(settings.sarif), grouped(scan::mostSarifResults),
               grouped(review.entries.size() - scan::mostSarifResults));
  if (!settings.junit.empty())
    writeFile(settings.junit, scan::asJunit(review, [&](const scan::Entry& entry) {
                return settings.failing.empty() ? entry.isNew : fails(entry);
              }));
  if (settings.json) {
    tellSkipped(report.skipped);
    for (const scan::SliceReport& slice : report.slices)
      for (const std::string& warning : scan::warningsOf(slice))
        fmt::print(stderr, "elision: warning: {} ({}): {}\n", printable(slice.path),
                   info(slice.target).name, printable(warning));
    scan::writeJson(review, print);
  } else {
    scan::writeText(review, settings.text, Palette::forStandardOutput(), print);
  }
  const auto isExpected = [&](const scan::Entry& entry) {
    return entry.isNew && entry.reason == settings.expected;
  };
  if (std::ranges::any_of(review.entries, fails) ||
      (!settings.expected.empty() && std::ranges::none_of(review.entries, isExpected)))
    return ExitStatus::Failed;
  return settings.failing.empty() ? ExitStatus::Fine : judgeSkipped(review);
}

/// Every gate fails a build that has lost all the accepts of its baseline.
Flag gateFlag(ScanSettings& settings) {
  std::vector<std::string> names;
  for (const auto& gate : scanGates)
    names.emplace_back(info(gate.first).name);
  return choiceFlag("--fail-on", "Exit with 1 if there is such a finding; may be repeated", names,
                    [&settings](std::size_t index) {
                      const auto& [kind, others] = scanGates[index];
                      settings.failing.insert({kind, Kind::NoAccept});
                      settings.failing.insert(others.begin(), others.end());
                      settings.requiresAccepts |= kind == Kind::NoAccept;
                    });
}

/// Lets a flag also hand its value to `note`, as it was typed.
Flag noted(Flag flag, std::function<void(const std::string&)> note) {
  flag.apply = [apply = std::move(flag.apply), note = std::move(note)](const std::string& text) {
    apply(text);
    note(text);
  };
  return flag;
}

} // namespace

Command scanCommand() {
  const auto settings = std::make_shared<ScanSettings>();
  Flag dsym = fileFlag("--dsym", "Where the debug information is, if not beside the binary",
                       settings->options.dsym);
  dsym.value = "PATH";
  Flag target = targetFlag(
      "Scan only the slices for these targets, and compile for each; as A,B or arm64*", {});
  target.apply = [settings](const std::string& pattern) {
    settings->targetPatterns.push_back(pattern);
    for (const Target each : parseTargets(pattern))
      addOnce(settings->matrix.targets, each);
  };
  std::vector<Flag> flags{
      noted(runtimeFlag("The release to judge under (default: the newest)",
                        [settings](RuntimeChoice runtime) { settings->options.runtime = runtime; }),
            [settings](const std::string& text) { settings->replay.runtime = text; }),
      commaSeparated(target),
      gateFlag(*settings),
      {"--expect", "REASON",
       "Exit with 1 unless a new finding has this reason, as a test for llvm-reduce or git bisect",
       [settings](const std::string& reason) { settings->expected = reason; }},
      fileFlag("--baseline", "An earlier --json report or build; only what it lacks can fail",
               settings->baseline),
      dsym,
      switchFlag("--json", "Print the report as JSON, with every site", settings->json),
      outputFlag("--sarif", "Also write the findings as SARIF 2.1.0", settings->sarif),
      outputFlag("--junit", "Also write the findings as JUnit XML", settings->junit),
      countFlag("--keep", "How many findings of each cause the text report lists (default: 20)", 0,
                [settings](std::uint64_t count) { settings->text.shown = count; }),
      switchFlag("--verbose", "Also list the files that have no finding, and the size estimates",
                 settings->text.isVerbose),
      jobsFlag(settings->options.threads),
      commaSeparated(
          choiceFlag("-O", "The optimisation level for source; or several, as A,B,C (default: 0)",
                     {optimisationLevels.begin(), optimisationLevels.end()},
                     [settings](std::size_t index) {
                       addOnce(settings->matrix.levels, std::string(optimisationLevels[index]));
                     })),
      commaSeparated(
          {"--clang", "PATH",
           "The compiler for source, whose flags follow --; with two, as A,B, the findings of A "
           "are the baseline for those of B",
           [settings](const std::string& path) { settings->compilers.push_back(path); }}),
      noted(settings->compile.describeHeaders(),
            [settings](const std::string& text) {
              settings->replay.build.insert(settings->replay.build.end(), {"--headers", text});
            }),
      {"--reproducer", "DIR", "Write a small file of IR there for each new finding in source or IR",
       [settings](const std::string& folder) { settings->reproducers = folder; }},
  };
  return {"scan", "PATH...", "Audit binaries, bundles, assembly or source without running them",
          std::move(flags),
          [settings](const Arguments& arguments) { return runScan(*settings, arguments); }};
}

} // namespace elision
