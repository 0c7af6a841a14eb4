#include "elision/tools/cli/run_command.h"

#include "elision/emulator/files.h"
#include "elision/emulator/input_error.h"
#include "elision/tools/cli/interrupt.h"
#include "elision/tools/cli/run_flags.h"
#include "elision/tools/cli/values.h"
#include "elision/tools/page/pages.h"
#include "elision/tools/report/explanation.h"
#include "elision/tools/report/json_report.h"
#include "elision/tools/report/text_report.h"

#include <fmt/format.h>

namespace elision {
namespace {

constexpr std::size_t longestTextTrace = 1'000'000;

struct RunRequest {
  RunFlags flags;
  bool trace = false;
  bool json = false;
  std::string page;
};

Run runWithProgress(std::vector<Unit> units, RunOptions options) {
  const InterruptGuard interrupt;
  ProgressLine progress;
  options.poll = [&](const Progress& done) {
    progress.show(fmt::format("{}, {}; Ctrl-C reports the run so far",
                              counted(done.instructions, "instruction"),
                              counted(done.handshakes, "handshake")));
    return !InterruptGuard::wasInterrupted();
  };
  return run(std::move(units), options);
}

ExitStatus runOnce(RunRequest& request, const Arguments& arguments) {
  if (arguments.operands.empty())
    throw InputError("run needs a file, a scenario, or - for standard input");
  request.flags.clangFlags = arguments.passedOn;
  std::vector<InputFile> files;
  files.reserve(arguments.operands.size());
  for (const std::string& path : arguments.operands)
    files.push_back(readInput(path));
  BuildOptions build;
  RunOptions options;
  request.flags.applyTo(build, options);
  options.traceLimit = request.trace ? longestTextTrace : request.page.empty() ? 0 : pageTraceLimit;

  Run result = runWithProgress(makeUnits(files, build), options);
  const Palette palette = Palette::forStandardOutput();
  if (request.trace && !request.json)
    print(traceAsText(result, palette));
  const std::string report =
      request.json ? reportAsJsonText(result, request.trace) : reportAsText(result, palette);
  if (!request.page.empty()) {
    if (result.trace.steps.size() > pageTraceLimit) {
      result.trace.steps.resize(pageTraceLimit);
      result.trace.capped = true;
    }
    writeFile(request.page, runPage({files.front().path}, result));
  }
  print(report);
  const ExitStatus status = exitStatusOf(result);
  if (status == ExitStatus::Stopped) {
    std::fflush(stdout);
    fmt::print(stderr, "elision: {} at {}\n", name(result.status),
               printable(explainInterruption(result)));
  }
  return status;
}

} // namespace

Command runCommand() {
  const auto request = std::make_shared<RunRequest>();
  std::vector<Flag> flags = request->flags.describe();
  flags.push_back(
      switchFlag("--trace", "Show every instruction and runtime event", request->trace));
  flags.push_back(switchFlag("--json", "Print the report as JSON", request->json));
  flags.push_back({"--html", "FILE", "Also write a page that steps through the run",
                   [request](const std::string& path) { request->page = path; }});
  return {"run", "FILE... | SCENARIO", "Replay a program once and explain the result",
          std::move(flags),
          [request](const Arguments& arguments) { return runOnce(*request, arguments); }};
}

} // namespace elision
