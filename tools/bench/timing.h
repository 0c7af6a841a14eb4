// Times work beside its baseline, in turns, and prints the ratio. Each figure is the fastest of
// several tries, which is the one least disturbed by other work.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace elision {

using Work = std::function<void()>;
using CommandLine = std::vector<std::string>;

struct Timing {
  double ours = 1e9;
  double baseline = 1e9;
};

Timing timeInTurns(int tries, const Work& ours, const Work& baseline);
Timing timeCommands(int tries, const CommandLine& ours, const CommandLine& baseline);
void execute(const CommandLine& command);
/// Runs it. In megabytes, of the largest of its processes.
double peakMemory(CommandLine command);
/// How many times the baseline's time ours takes, or the reverse.
enum class Ratio : std::uint8_t { Time, Speed };
void report(std::string_view work, std::string_view baseline, Timing timing,
            Ratio shown = Ratio::Time);
/// In megabytes.
void reportMemory(std::string_view work, double ours, std::string_view baseline, double theirs);

/// A temporary folder that is removed with everything in it.
class WorkFolder {
public:
  WorkFolder();
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns its path.
  std::string write(const std::string& name, const std::string& content) const;

private:
  std::filesystem::path folder_;
};

} // namespace elision
