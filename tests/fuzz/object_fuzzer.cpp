// Any object, archive, linked file, universal file or zip is refused, or is loaded, has its classes
// read, runs and is reported on. So does one of its functions alone, on invented values.
#include "elision/emulator/input.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/macho/functions.h"
#include "elision/tools/report/json_report.h"
#include "elision/tools/report/text_report.h"

#include <fmt/format.h>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace elision;
  const InputFile file{"fuzz.o", {reinterpret_cast<const char*>(data), size}};
  RunOptions options{.entry = "main"};
  options.maxSteps = 2000;
  try {
    const std::vector<Unit> units = makeUnits({&file, 1}, {});
    const Run result = run(units, options);
    reportAsText(result, Palette());
    writeReportAsJson(result, false, [](std::string_view) {});
    const std::vector<macho::Function> functions =
        macho::findFunctions(macho::read(units.front().path, units.front().object));
    if (functions.empty())
      return 0;
    const std::size_t choice = std::hash<std::string>{}(file.content) % functions.size();
    options.entry = fmt::format("{:#x}", bits(functions[choice].range.begin));
    options.maxSteps = 300;
    reportAsText(run(units, options), Palette());
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
