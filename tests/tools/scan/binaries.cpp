#include "binaries.h"

#include "elision/emulator/names.h"

#include <fmt/format.h>

namespace elision::test {
namespace {

// In the order of Target.
constexpr const char* binaryTriples[] = {"arm64-apple-ios13",         "arm64e-apple-ios14",
                                         "arm64_32-apple-watchos6",   "armv7-apple-ios9",
                                         "thumbv7-apple-ios9",        "x86_64-apple-macos10.15",
                                         "i386-apple-ios10-simulator"};

std::string tripleOf(Target target) {
  return binaryTriples[static_cast<std::size_t>(target)];
}

} // namespace

const char* const objectiveCSample = R"(
__attribute__((objc_root_class)) @interface NSObject { Class isa; } @end
@interface Shop : NSObject @end
@interface Shop (Sale) @end
@interface NSObject (Extras) @end
id make(void);
void use(id);
@implementation Shop
- (void)open { use(make()); }
+ (void)watch { __weak id seen = self; use(make()); }
@end
@implementation NSObject (Extras)
- (void)extra:(int)count { use(make()); }
@end
static __attribute__((noinline)) void hidden(void) { use(make()); }
int main(void) { hidden(); return 0; }
)";

std::string expandAssembly(std::string text) {
  const std::pair<std::string, std::string> words[] = {
      {"RETAIN", "_objc_retainAutoreleasedReturnValue"},
      {"UNSAFE_CLAIM", "_objc_unsafeClaimAutoreleasedReturnValue"},
      {"CLAIM", "_objc_claimAutoreleasedReturnValue"},
      {"OFFER", "_objc_autoreleaseReturnValue"},
      {"|", "\n"}};
  for (const auto& [word, meaning] : words)
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at))
      text.replace(at, word.size(), meaning);
  return text + "\n";
}

std::string Binaries::tool(const std::vector<std::string>& command) {
  const Finished finished = execute(command);
  if (finished.status != 0)
    throw std::runtime_error(command.front() + " failed: " + finished.err);
  return finished.out;
}

std::string Binaries::nextPath(const std::string& extension) {
  return path(fmt::format("made{}{}", ++made_, extension));
}

std::string Binaries::assemble(Target target, const std::string& text) {
  std::string object = nextPath(".o");
  tool({"llvm-mc-19", "-triple", tripleOf(target), "-filetype=obj",
        write("input.s", expandAssembly(text)), "-o", object});
  return object;
}

std::string Binaries::compile(Target target, const std::string& source,
                              const std::vector<std::string>& flags) {
  std::string object = nextPath(".o");
  std::vector<std::string> command{"clang-19",
                                   "-target",
                                   tripleOf(target == Target::Thumb ? Target::Arm : target),
                                   "-fobjc-arc",
                                   "-w",
                                   "-c",
                                   write("input.m", source),
                                   "-o",
                                   object};
  if (info(target).family == Family::Arm)
    command.emplace_back(target == Target::Arm ? "-marm" : "-mthumb");
  command.insert(command.end(), flags.begin(), flags.end());
  tool(command);
  return object;
}

std::string Binaries::link(Target target, const std::vector<std::string>& objects,
                           const std::vector<std::string>& flags) {
  std::string library = nextPath(".dylib");
  const auto [system, version] = target == Target::X86_64     ? std::pair("macos", "11")
                                 : target == Target::Arm64_32 ? std::pair("watchos", "6")
                                                              : std::pair("ios", "15");
  std::vector<std::string> command{"ld64.lld-19",
                                   "-arch",
                                   std::string(info(target).name),
                                   "-platform_version",
                                   system,
                                   version,
                                   version,
                                   "-dylib",
                                   "-undefined",
                                   "dynamic_lookup",
                                   "-no_fixup_chains",
                                   "-o",
                                   library};
  command.insert(command.end(), objects.begin(), objects.end());
  command.insert(command.end(), flags.begin(), flags.end());
  tool(command);
  return library;
}

scan::SliceReport scanOne(const std::string& path, const std::string& runtime) {
  scan::ScanReport report = scan::scanPaths({path}, {parseRuntime(runtime)});
  if (report.slices.size() != 1)
    throw std::runtime_error(report.skipped.empty() ? "not one slice"
                                                    : report.skipped.front().description());
  return std::move(report.slices.front());
}

std::vector<std::string> verdictsOf(const scan::SliceReport& slice) {
  std::vector<std::string> lines;
  lines.reserve(slice.sites.size());
  for (const scan::Site& site : slice.sites)
    lines.push_back(
        fmt::format("{} {} {}", site.function, name(site.verdict()), site.deciding().reason));
  return lines;
}

} // namespace elision::test
