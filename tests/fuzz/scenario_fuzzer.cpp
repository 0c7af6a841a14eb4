// Any scenario.toml gives a scenario or an InputError.
#include "elision/emulator/input_error.h"
#include "elision/scenarios/scenario.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const elision::Folder folder{
      "fuzz",
      {"arm.s", "arm64.s", "i386.s", "main.m", "scenario.toml", "x86_64.s"},
      [&](const std::string& name) {
        return elision::InputFile{name, name == elision::scenarioFileName ? text : "nop"};
      }};
  try {
    if (elision::readScenario(folder).expectations.empty())
      std::abort();
  } catch (const elision::InputError&) {
    return 0;
  }
  return 0;
}
