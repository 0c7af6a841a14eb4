#include "elision/tools/bench/sweeps.h"

#include "elision/tools/bench/scans.h"

namespace elision {

void timeSweeps(const WorkFolder& folder, const std::vector<std::string>& binaries) {
  std::vector<std::string> all{generateApp(folder, 1)};
  all.insert(all.end(), binaries.begin(), binaries.end());
  for (const std::string& binary : all) {
    const CommandLine whole{ELISION_PROGRAM, "sweep", "--target", "arm64", binary};
    CommandLine part = whole;
    part.insert(part.end(), {"--only", "*0"});
    report("sweep, " + std::filesystem::path(binary).filename().string(), "llvm-objdump -d",
           timeCommands(3, whole, {"llvm-objdump-19", "-d", "--arch=arm64", binary}));
    reportMemory("  its memory", peakMemory(whole), "names that end in 0", peakMemory(part));
  }
}

} // namespace elision
