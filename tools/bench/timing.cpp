#include "elision/tools/bench/timing.h"

#include "elision/emulator/input_error.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <chrono>
#include <fstream>

namespace elision {

Timing timeInTurns(int tries, const Work& ours, const Work& baseline) {
  const auto seconds = [](const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Timing best;
  for (int turn = 0; turn < tries; ++turn) {
    best.ours = std::min(best.ours, seconds(ours));
    best.baseline = std::min(best.baseline, seconds(baseline));
  }
  return best;
}

void execute(const CommandLine& command) {
  const auto program = llvm::sys::findProgramByName(command.front());
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  const std::optional<llvm::StringRef> silence[] = {"", "", std::nullopt};
  if (!program || llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, silence) != 0)
    throw InputError(command.front(), "is missing or failed");
}

/// A child of this process would begin with this process's own peak.
double peakMemory(CommandLine command) {
  const WorkFolder folder;
  command.insert(command.begin(), {"time", "--format=%M", "--output=" + folder.path("peak")});
  execute(command);
  double kibibytes = 0;
  std::ifstream(folder.path("peak")) >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

Timing timeCommands(int tries, const CommandLine& ours, const CommandLine& baseline) {
  return timeInTurns(tries, [&] { execute(ours); }, [&] { execute(baseline); });
}

void report(std::string_view work, std::string_view baseline, Timing timing, Ratio shown) {
  const double ratio = timing.ours / timing.baseline;
  fmt::print("{:<30}{:>9.1f} ms   {:<24}{:>9.1f} ms   {:>6.2f} times {}\n", work,
             timing.ours * 1000, baseline, timing.baseline * 1000,
             shown == Ratio::Speed ? 1 / ratio : ratio,
             shown == Ratio::Speed ? "as fast" : "the time");
  std::fflush(stdout);
}

void reportMemory(std::string_view work, double ours, std::string_view baseline, double theirs) {
  fmt::print("{:<30}{:>9.0f} MB   {:<24}{:>9.0f} MB\n", work, ours, baseline, theirs);
}

WorkFolder::WorkFolder() {
  llvm::SmallString<128> folder;
  if (llvm::sys::fs::createUniqueDirectory("elision-benchmark", folder))
    throw InputError("cannot make a temporary folder");
  folder_ = folder.c_str();
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string WorkFolder::write(const std::string& name, const std::string& content) const {
  if (!(std::ofstream(path(name), std::ios::binary) << content))
    throw InputError(path(name), "cannot be written");
  return path(name);
}

} // namespace elision
