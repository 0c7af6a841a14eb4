// Scenarios made from text.
#pragma once

#include "elision/emulator/input_error.h"
#include "elision/scenarios/check.h"
#include "elision/tests/support/catch.h"

namespace elision::test {

inline const std::string scenarioHead = "format = 1\ntitle = 'Test'\n";
inline const std::string intactCaller =
    "bl _make\nmov x29, x29\nbl _objc_retainAutoreleasedReturnValue\n";

inline Folder folderOf(const std::string& toml,
                       std::map<std::string, std::string> files = {{"arm64.s", intactCaller}}) {
  files["scenario.toml"] = toml;
  Folder folder{
      "test", {}, [files](const std::string& name) { return InputFile{name, files.at(name)}; }};
  for (const auto& [name, content] : files)
    folder.fileNames.push_back(name);
  return folder;
}

inline CheckedScenario checkOne(const Folder& folder) {
  return checkScenarios({&folder, 1}, {}).front();
}

} // namespace elision::test
