#include "elision/emulator/input_error.h"
#include "elision/emulator/names.h"
#include "elision/scenarios/catalog.h"
#include "elision/tools/cli/commands.h"
#include "elision/tools/cli/values.h"
#include "elision/tools/report/json_report.h"
#include "elision/tools/report/table.h"

#include <nlohmann/json.hpp>

namespace elision {
namespace {

std::string firstCheckOf(const TargetInfo& target) {
  return std::ranges::find(releases(), target.callerCheckSince, &Release::number)->name();
}

std::string_view designOf(Target target, const Release& release) {
  return name(Platform(target, {&release}).design());
}

std::string listAsText(const Palette& palette) {
  TextTable scenarios;
  for (const Chapter& chapter : course()) {
    scenarios.addHeading(chapter.title);
    for (const std::string& name : chapter.scenarios)
      scenarios.add({{"  " + name}, {readScenario(findScenario(name)).title}});
  }
  TextTable processors;
  processors.addHeader({"Targets", "Pointer", "Caller check from"});
  for (const TargetInfo& target : targets)
    processors.add({{"  " + std::string(target.name)},
                    {counted(target.pointerSize, "byte")},
                    {firstCheckOf(target)}});
  TextTable runtimes;
  runtimes.addHeader({"Runtimes", "", "", "Design on arm64", "Elsewhere"});
  for (const Release& release : releases())
    runtimes.add({{"  " + release.name()},
                  {release.iosName()},
                  {release.macosName()},
                  {std::string(designOf(Target::Arm64, release))},
                  {std::string(designOf(Target::X86_64, release))}});
  return scenarios.text(palette) + '\n' + processors.text(palette) + '\n' + runtimes.text(palette);
}

Json scenarioJson(const Scenario& scenario, const Chapter& chapter) {
  Json json{{"name", scenario.name},
            {"title", scenario.title},
            {"chapter", chapter.title},
            {"targets", Json::array()},
            {"variants", Json::array()}};
  for (const TargetInfo& target : targets)
    if (std::ranges::any_of(scenario.variants, [&](const Variant& variant) {
          return std::ranges::count(variant.targets, target.target) > 0;
        }))
      json["targets"].push_back(target.name);
  for (const Variant& variant : scenario.variants)
    if (!variant.name.empty())
      json["variants"].push_back(variant.name);
  return json;
}

Json listAsJson() {
  Json list{{"format", 1}};
  for (const Chapter& chapter : course())
    for (const std::string& name : chapter.scenarios)
      list["scenarios"].push_back(scenarioJson(readScenario(findScenario(name)), chapter));
  for (const TargetInfo& target : targets)
    list["targets"].push_back({{"name", target.name},
                               {"pointer_bytes", target.pointerSize},
                               {"caller_check_from", firstCheckOf(target)}});
  for (const Release& release : releases())
    list["runtimes"].push_back(
        {{"name", release.name()}, {"ios", release.iosName()}, {"macos", release.macosName()}});
  return list;
}

} // namespace

Command listCommand() {
  const auto json = std::make_shared<bool>();
  return {"list",
          "",
          "Show the scenarios, targets and runtimes",
          {switchFlag("--json", "Print them as JSON", *json)},
          [json](const Arguments&) {
            print(*json ? jsonText(listAsJson()) : listAsText(Palette::forStandardOutput()));
            return ExitStatus::Fine;
          }};
}

} // namespace elision
