#include "elision/emulator/run.h"
#include "elision/tools/cli/run_command.h"
#include "elision/tools/cli/scan_command.h"

int main(int argc, char** argv) {
  using namespace elision;
  const std::string version =
      "elision " ELISION_VERSION "\nUnicorn " + unicornVersion() +
      (unicornHasFastPath() ? " (fast path: virtual TLB)"
                            : " (slow path: 2.1 stores several times as fast)") +
      "\nCapstone " + capstoneVersion();
  return static_cast<int>(
      dispatch({runCommand(), scanCommand()}, version, {argv + 1, argv + argc}));
}
