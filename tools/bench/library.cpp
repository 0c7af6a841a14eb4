#include "elision/tools/bench/library.h"

#include "elision/emulator/input.h"
#include "elision/emulator/run.h"
#include "elision/tools/bench/timing.h"

#include <fmt/format.h>

namespace elision {
namespace {

constexpr std::string_view benchClasses = R"(
@interface Big : NSObject { char bytes[1000000]; } @end
@implementation Big @end
@interface Small : NSObject @property id field; @end
@implementation Small
+ (Small *)small { return [[self alloc] init]; }
@end
)";

/// Runs the body of a `main`, which must end in that way.
Work sourceRun(const std::string& body, Status ending, std::uint64_t maxSteps) {
  const InputFile file{"work.m", fmt::format("{}int main(void) {{ {} }}", benchClasses, body)};
  return [=, units = makeUnits({&file, 1}, {Target::Arm64})] {
    RunOptions options;
    options.maxSteps = maxSteps;
    if (run(units, options).status != ending)
      throw std::logic_error("this has not ended as it should: " + body);
  };
}

void timeEndlessLoops() {
  const std::uint64_t steps = RunOptions{}.maxSteps / 10;
  const auto endless = [&](std::string_view turn) {
    return sourceRun(fmt::format("for (;;) {{ {} }}", turn), Status::Limit, steps);
  };
  constexpr std::pair<std::string_view, std::string_view> loops[] = {
      {"1 MB objects", "(void)[Big new];"},
      {"small objects", "(void)[NSObject new];"},
      {"factory calls", "[Small small].field = @1;"},
      {"strings", R"(@autoreleasepool { [NSString stringWithFormat:@"a long string, %d", 1]; })"}};
  const Work spin = endless("");
  for (const auto& [what, turn] : loops)
    report(fmt::format("endless {}", what), "a bare spin", timeInTurns(3, endless(turn), spin));
}

/// These meet another limit than that of steps, so they cannot be scaled down.
void timeFillingLoops() {
  const auto endless = [](std::string_view turn) {
    return sourceRun(fmt::format("for (;;) {{ {} }}", turn), Status::Limit, RunOptions{}.maxSteps);
  };
  constexpr std::pair<std::string_view, std::string_view> loops[] = {
      {"the pool", "__autoreleasing id object = [NSObject new];"},
      {"the heap", "(void)(__bridge_retained void *)[NSObject new];"},
      {"an array", "static id all; [all = all ?: [NSMutableArray new] addObject:[NSObject new]];"}};
  const Work spin = endless("");
  for (const auto& [what, turn] : loops)
    report(fmt::format("filling {}", what), "a bare spin", timeInTurns(2, endless(turn), spin));
}

void timeWalks() {
  struct Walk {
    std::string_view what, make, fill, visit;
  };
  constexpr Walk walks[] = {
      {"string", "NSMutableString", R"([all appendString:@"\u00e9"])",
       "[all characterAtIndex:[all length] - 1 - i]"},
      {"array", "NSMutableArray", "[all insertObject:@(i) atIndex:0]",
       "[all removeObjectAtIndex:0]"},
      {"dictionary", "NSMutableDictionary", "all[@(i)] = @1", "[all removeObjectForKey:@(i)]"},
      {"set", "NSMutableSet", "[all addObject:@(i)]", "[all removeObject:@(i)]"},
      {"data", "NSMutableData", R"([all appendBytes:"x" length:1])", "(void)all.length"}};
  for (const Walk& walk : walks) {
    const auto of = [&](int count) {
      return sourceRun(fmt::format("{0} *all = [{0} new]; for (int i = 0; i < {1}; ++i) {2}; for "
                                   "(int i = 0; i < {1}; ++i) {3};",
                                   walk.make, count, walk.fill, walk.visit),
                       Status::Returned, RunOptions{}.maxSteps);
    };
    report(fmt::format("{}, 400,000 items", walk.what), "a tenth of that",
           timeInTurns(3, of(400'000), of(40'000)));
  }
}

} // namespace

void timeLibrary() {
  timeEndlessLoops();
  timeFillingLoops();
  timeWalks();
}

} // namespace elision
