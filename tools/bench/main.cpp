// Times each kind of work beside its baseline, in one run.
#include "elision/emulator/base/files.h"
#include "elision/emulator/base/parallel.h"
#include "elision/emulator/input.h"
#include "elision/emulator/input_error.h"
#include "elision/emulator/run.h"
#include "elision/tools/bench/library.h"
#include "elision/tools/bench/loops.h"
#include "elision/tools/bench/playground.h"
#include "elision/tools/bench/scans.h"
#include "elision/tools/bench/sweeps.h"

#include <fmt/format.h>

namespace elision {
namespace {

class Benchmark : public WorkFolder {
public:
  /// Binaries that the user has named.
  std::vector<std::string> binaries;

  void loop() {
    const std::uint32_t turns = 1'000'000;
    const std::pair<Target, const char*> rows[] = {
        {Target::Arm64, "ios16"}, {Target::Arm64, "ios15"},    {Target::Arm, "ios16"},
        {Target::Thumb, "ios16"}, {Target::X86_64, "macos13"}, {Target::I386, "ios16"}};
    for (const auto& [target, release] : rows) {
      const InputFile file{"loop.s", loopText(target, turns)};
      const std::vector<Unit> units = makeUnits({&file, 1}, {target});
      const RunOptions options{*findRuntime(release)};
      const auto ours = [&] {
        if (run(units, options).record.totals[Outcome::Elided] != turns)
          throw std::logic_error("the loop was not elided");
      };
      report(fmt::format("{}M handshakes, {} {}", turns / 1'000'000, info(target).name, release),
             "empty hooks", timeInTurns(unicornHasFastPath() ? 25 : 3, ours, [&] {
               runWithEmptyHooks(units.front());
             }));
    }
  }

  void start() {
    const std::string listing = write("small.s", loopText(Target::Arm64, 1));
    report("run, small listing", "llvm-mc",
           timeCommands(100, {ELISION_PROGRAM, "run", listing},
                        {"llvm-mc-19", "-triple=arm64-apple-ios", "-filetype=obj", "-o",
                         path("small.o"), listing}));
    const std::string source =
        write("small.m", "int main(void) { NSLog(@\"%@\", [NSMutableArray array]); }");
    const std::string plain = write("plain.m", "int main(void) {}");
    report("run, small source file", "clang on an empty main",
           timeCommands(
               20, {ELISION_PROGRAM, "run", source},
               {"clang-19", "--target=arm64-apple-ios16", "-c", "-o", path("plain.o"), plain}));
  }

  void serve() { timePlayground(); }
  void library() { timeLibrary(); }

  void check() {
    const unsigned cores = coreCount();
    report(fmt::format("check, {} cores", cores), "one core",
           timeCommands(3, {ELISION_PROGRAM, "check"}, {ELISION_PROGRAM, "check", "-j", "1"}),
           Ratio::Speed);
    const auto memoryFor = [&](int count) {
      for (int index = 0; index < count; ++index) {
        const std::string folder = fmt::format("scenarios{}/{}", count, index);
        std::filesystem::create_directories(path(folder));
        write(folder + "/arm64.s", loopText(Target::Arm64, 1));
        write(folder + "/scenario.toml",
              "format = 1\ntitle = 'small'\n[[expect]]\nproblems = []\n");
      }
      return peakMemory({ELISION_PROGRAM, "check", path(fmt::format("scenarios{}", count))});
    };
    reportMemory("check, 300 scenarios", memoryFor(300), "a tenth of them", memoryFor(30));
  }

  void matrix() {
    const std::string source = write("arrays.m", R"(int main(void) {
  id kept = [NSMutableArray array];
  __weak id watcher = [NSMutableArray array];
  @autoreleasepool { NSLog(@"%@ %@ %@", kept, watcher, [NSMutableArray array]); }
})");
    report(fmt::format("matrix, all axes, {} cores", coreCount()), "one run",
           timeCommands(3, {ELISION_PROGRAM, "matrix", source}, {ELISION_PROGRAM, "run", source}));
  }

  void verify() {
    const std::string check = ELISION_CHECK;
    report(fmt::format("verify, all targets, {} cores", coreCount()), "one run",
           timeCommands(5, {ELISION_PROGRAM, "verify", check, "--check", "wants_object"},
                        {ELISION_PROGRAM, "run", check, "--entry", "wants_object"}));
  }

  void mend() {
    const std::pair<const char*, const char*> rows[] = {
        {"mend, 1M errors", R"(static void check(NSError **e) {
  *e = [NSError errorWithDomain:@"rows" code:1 userInfo:nil]; }
int main(void) { @autoreleasepool { for (int i = 0; i < 1000000; i++) { NSError *e; check(&e); } } })"},
        {"mend, 1M bare objects", R"(// -fno-objc-arc
int main(void) { @autoreleasepool { for (int i = 0; i < 1000000; i++) [[NSObject new] autorelease]; } })"},
        {"mend, an early peak", R"(// -fno-objc-arc
int main(void) { for (int pass = 0; pass < 1000; pass++) @autoreleasepool {
  for (int i = 0; i < 1000; i++) [[NSObject new] autorelease]; } })"}};
    for (const auto& [work, text] : rows) {
      const std::string source = write("mend.m", text);
      report(work, "with --no-try",
             timeCommands(2, {ELISION_PROGRAM, "run", source},
                          {ELISION_PROGRAM, "run", source, "--no-try"}));
    }
  }

  void scan() { timeScans(*this, binaries); }
  void sweep() { timeSweeps(*this, binaries); }
  void hugeScan() { timeHugeScan(*this); }

  void scale() {
    fmt::print(
        "{:<30}{:>9.0f} MB at most in memory\n", "10M handshakes",
        peakMemory({ELISION_PROGRAM, "run", write("long.s", loopText(Target::Arm64, 10'000'000))}));
    tenfold("pool, 2M objects", "run", [&](std::uint32_t factor) {
      std::string text = loopText(Target::Arm64, 200'000 * factor);
      return write(fmt::format("pool{}.s", factor), text.erase(text.find("mov x29, x29"), 12));
    });
    tenfold("listing, 100,000 lines", "run", [&](std::uint32_t factor) {
      std::string text;
      constexpr std::string_view site[] = {
          "bl _make", "mov x29, x29", "bl _objc_retainAutoreleasedReturnValue", "bl _objc_release"};
      for (std::uint32_t line = 0; line < 10'000 * factor; ++line)
        text += fmt::format("{:#x} <+{}>: {}\n", 0x100004000 + 4 * line, 4 * line, site[line % 4]);
      return write(fmt::format("listing{}.txt", factor), text);
    });
    tenfold("binary, 40 MB", "scan",
            [&](std::uint32_t factor) { return generateApp(*this, 4 * factor); });
    tenfold("sweep, 20,000 functions", "sweep", [&](std::uint32_t factor) {
      std::string text;
      for (std::uint32_t index = 0; index < 2'000 * factor; ++index)
        text += fmt::format("_take{0}: stp x29, x30, [sp, #-16]!\nbl _make{0}\nmov x29, x29\n"
                            "bl _objc_unsafeClaimAutoreleasedReturnValue\n"
                            "ldp x29, x30, [sp], #16\nret\n",
                            index);
      return write(fmt::format("functions{}.s", factor), text);
    });
  }

private:
  void tenfold(std::string_view work, const std::string& command,
               const std::function<std::string(std::uint32_t)>& input) {
    const CommandLine large{ELISION_PROGRAM, command, input(10)};
    const CommandLine small{ELISION_PROGRAM, command, input(1)};
    report(work, "a tenth of that", timeCommands(3, large, small));
    reportMemory("  its memory", peakMemory(large), "a tenth of that", peakMemory(small));
  }
};

} // namespace
} // namespace elision

int main(int argc, char** argv) try {
  using namespace elision;
  constexpr std::pair<std::string_view, void (Benchmark::*)()> parts[] = {
      {"loop", &Benchmark::loop},       {"start", &Benchmark::start},
      {"check", &Benchmark::check},     {"matrix", &Benchmark::matrix},
      {"scan", &Benchmark::scan},       {"scale", &Benchmark::scale},
      {"sweep", &Benchmark::sweep},     {"serve", &Benchmark::serve},
      {"library", &Benchmark::library}, {"verify", &Benchmark::verify},
      {"mend", &Benchmark::mend},       {"huge", &Benchmark::hugeScan}};
  Benchmark benchmark;
  std::vector<std::string_view> wanted;
  for (const std::string_view word : std::span(argv + 1, argv + argc))
    if (word.find('/') != std::string_view::npos)
      benchmark.binaries.emplace_back(word);
    else
      wanted.push_back(word);
  for (const std::string_view word : wanted)
    if (std::ranges::none_of(parts, [&](const auto& part) { return part.first == word; }))
      throw InputError("the parts are loop, start, check, matrix, scan, sweep, verify, serve, "
                       "library, mend, scale and huge");
  fmt::print("Unicorn {}\n", unicornVersion());
  for (const auto& [name, part] : parts)
    if (wanted.empty() ? name != "huge" : std::ranges::count(wanted, name) > 0)
      (benchmark.*part)();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark: %s\n", error.what());
  return 2;
}
