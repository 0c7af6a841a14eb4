#include "elision/tools/cli/run_flags.h"

#include "elision/emulator/input_error.h"
#include "elision/tools/cli/values.h"

namespace elision {
namespace {

std::vector<std::string> asChoices(std::span<const std::string_view> names) {
  return {names.begin(), names.end()};
}

std::pair<std::string, StandInKind> parseStandIn(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const std::string kind = equals == std::string::npos ? "" : text.substr(equals + 1);
  const auto found = std::ranges::find(standInKindNames, kind);
  if (equals == 0 || found == standInKindNames.end())
    throw InputError("--stand-in takes NAME=autoreleased, NAME=retained or NAME=void, not '" +
                     text + "'" + suggestion(kind, standInKindNames));
  return {text.substr(0, equals), static_cast<StandInKind>(found - standInKindNames.begin())};
}

} // namespace

std::vector<Flag> RunFlags::describe() {
  return {
      targetFlag("The processor (default: from the input; arm64 for source)",
                 [this](Target target) { targets.push_back(target); }),
      runtimeFlag("The release, as ios16, macos13 or objc4-866 (default: the newest)",
                  [this](RuntimeChoice runtime) { runtimes.push_back(runtime); }),
      choiceFlag("--binding", "When stubs are bound (default: lazy before objc4-838)",
                 asChoices(bindingNames),
                 [this](std::size_t index) { bindings.push_back(static_cast<Binding>(index)); }),
      {"--entry", "SYMBOL", "Where to start (default: main, else the first instruction)",
       [this](const std::string& name) { entry = name; }},
      choiceFlag(
          "-O", "The optimisation level for source (default: 0)", asChoices(optimisationLevels),
          [this](std::size_t index) { optimisations.emplace_back(optimisationLevels[index]); }),
      {"--stand-in", "NAME=KIND",
       "What an undefined function or selector returns: autoreleased, retained or void",
       [this](const std::string& text) {
         const auto [name, kind] = parseStandIn(text);
         standIns[name] = kind;
       }},
      choiceFlag("--objc-stubs", "The form of selector stubs (default: fast)",
                 asChoices(selectorStubNames),
                 [this](std::size_t index) {
                   selectorStubs.push_back(static_cast<SelectorStubs>(index));
                 }),
      switchFlag("--strict", "Refuse to invent a stand-in", strict),
      countFlag("--max-steps", "Stop after N instructions (default: 1,000,000,000)", 1,
                [this](std::uint64_t count) { maxSteps = count; }),
      countFlag("--keep", "Report the first N handshakes and objects in full (default: 1,000)", 0,
                [this](std::uint64_t count) { keep = count; }),
      {"--clang", "PATH", "The compiler for source (default: clang-19); its flags follow --",
       [this](const std::string& path) { clang = path; }},
  };
}

void RunFlags::applyTo(BuildOptions& build, RunOptions& run) const {
  const auto takeLast = [](const auto& given, auto& option) {
    if (!given.empty())
      option = given.back();
  };
  takeLast(targets, build.target);
  takeLast(runtimes, build.runtime);
  takeLast(runtimes, run.runtime);
  takeLast(optimisations, build.optimisation);
  takeLast(selectorStubs, run.selectorStubs);
  takeLast(bindings, run.binding);
  build.clang = clang.value_or(build.clang);
  build.clangFlags.insert(build.clangFlags.end(), clangFlags.begin(), clangFlags.end());
  run.entry = entry.value_or(run.entry);
  for (const auto& [name, kind] : standIns)
    run.standIns[name] = kind;
  run.strict = run.strict || strict;
  run.maxSteps = maxSteps.value_or(run.maxSteps);
  run.keep = keep.value_or(run.keep);
}

ExitStatus exitStatusOf(const Run& run) {
  if (run.status == Status::Fault || run.status == Status::Limit)
    return ExitStatus::Stopped;
  return run.record.traffic.problems > 0 ? ExitStatus::Failed : ExitStatus::Fine;
}

} // namespace elision
