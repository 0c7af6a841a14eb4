#include "elision/tools/bench/scans.h"

#include "elision/emulator/base/files.h"
#include "elision/emulator/scan/scan.h"

#include <fmt/format.h>

namespace elision {
namespace {

constexpr std::string_view appDeclarations = R"(
typedef struct { unsigned long state; id __unsafe_unretained* items; unsigned long* changes;
                 unsigned long extra[5]; } Enumeration;
__attribute__((objc_root_class)) @interface Thing
- (id)name; - (id)parent; - (id)at:(long)index; - (id)with:(id)other; - (long)count;
- (void)add:(id)item; - (void)later:(void (^)(void))work; - (double)width;
- (unsigned long)countByEnumeratingWithState:(Enumeration*)state
    objects:(id __unsafe_unretained*)items count:(unsigned long)count;
@end
void fill(char*, long);
void* make(long);
void* accept(void*) __asm__("_objc_retainAutoreleasedReturnValue");
#define KEPT __attribute__((used, noinline)) static
)";

/// Messages, a loop, a block, a switch, arithmetic and a getter. {0} tells the copies apart.
constexpr std::string_view appFunctions = R"(
KEPT id chain{0}(Thing* a, id b) {{ return [[[a parent] at:{0}] with:[b name]]; }}
KEPT void walk{0}(Thing* all, Thing* kept) {{
  for (Thing* each in all) if ([each count] > {0}) [kept add:[each name]];
}}
KEPT void defer{0}(Thing* a) {{ __weak Thing* weak = a; [a later:^{{ [weak add:[weak at:{0}]]; }}]; }}
KEPT long choose{0}(Thing* a, int kind, long* table) {{
  switch (kind) {{
  case 0: return [a count] * {0};
  case 1: table[2] += table[3] >> 3; return table[0] / (table[1] | 1);
  case 2: for (int i = 0; i < table[0]; ++i) table[i + 1] ^= table[i] * {0}; return 1;
  case 3: return [[a parent] count];
  default: return table[kind] < 0 ? -table[kind] : {0};
  }}
}}
KEPT double measure{0}(Thing* a, const double* v, long n) {{
  char text[64];
  double sum = [a width], most = 0;
  for (long i = 0; i < n; ++i) {{
    double d = v[i] * v[n - i - 1] - {0}.5;
    sum += d < 0 ? -d : d;
    if (d > most) {{ most = d; fill(text, i * {0}); }}
    for (long j = 0; j < i; j += 3) sum += v[j] / (1 + v[i] * v[i]) + text[j & 63];
  }}
  return sum / most;
}}
KEPT id field{0}(id __unsafe_unretained* fields) {{ return fields[{0}]; }}
)";

/// About one site in a hundred is broken: here, as a binding breaks it, with no marker.
constexpr std::string_view brokenFunction = R"(
KEPT void bare{0}(void) {{ fill(accept(make({0})), 1); }}
)";

std::string compilePart(const WorkFolder& folder) {
  constexpr int copies = 120;
  std::string source(appDeclarations);
  for (int index = 1; index <= copies; ++index)
    source += fmt::format(appFunctions, index) +
              (index % 12 == 0 ? fmt::format(brokenFunction, index) : "");
  std::string object = folder.path("part.o");
  execute({"clang-19", "--target=arm64-apple-ios15", "-fobjc-arc", "-fstack-protector-strong",
           "-Os", "-w", "-c", "-o", object, folder.write("part.m", source)});
  return object;
}

void timeScan(std::string_view name, const std::string& binary, int tries) {
  const double megabytes = static_cast<double>(std::filesystem::file_size(binary)) / 1e6;
  const CommandLine scan{ELISION_PROGRAM, "scan", binary};
  // A short run is disturbed more, so it gets more tries than its baseline.
  const Timing alone = timeInTurns(5 * tries, [&] { execute(scan); }, [] {});
  const Timing inTurns = timeCommands(tries, scan, {"llvm-objdump-19", "-d", binary});
  report(fmt::format("scan, {:.14}, {:.1f} MB", name, megabytes), "llvm-objdump -d",
         {std::min(alone.ours, inTurns.ours), inTurns.baseline}, Ratio::Speed);
}

} // namespace

std::string generateApp(const WorkFolder& folder, std::uint32_t megabytes) {
  const std::string part = compilePart(folder);
  const scan::SliceReport inPart = scan::scanPaths({part}).slices.at(0);
  const std::uint64_t copies = std::uint64_t{megabytes} * 1'000'000 / inPart.codeBytes + 1;
  std::string binary = folder.path(fmt::format("app{}", megabytes));
  CommandLine linker{"ld64.lld-19", "-arch", "arm64",      "-platform_version", "ios", "15",  "15",
                     "-dylib",      "-x",    "-undefined", "dynamic_lookup",    "-o",  binary};
  const std::string object = readFile(part);
  for (std::uint64_t copy = 0; copy < copies; ++copy)
    linker.push_back(folder.write(fmt::format("part{}.o", copy), object));
  execute(linker);
  const scan::SliceReport whole = scan::scanPaths({binary}).slices.at(0);
  for (const scan::Verdict verdict : scan::verdicts)
    if (whole.count(verdict) != copies * inPart.count(verdict))
      throw std::logic_error("the scan of the linked binary differs from that of its parts");
  return binary;
}

void timeScans(const WorkFolder& folder, const std::vector<std::string>& binaries) {
  timeScan("generated", generateApp(folder, 10), 2);
  for (const std::string& binary : binaries)
    timeScan(std::filesystem::path(binary).filename().string(), binary, 2);
}

void timeHugeScan(const WorkFolder& folder) {
  timeScan("generated", generateApp(folder, 150), 1);
}

} // namespace elision
